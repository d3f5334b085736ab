package server

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

// noteLife bounds the time in which somebody else can have made the object that a note speaks of.
const noteLife = 24 * time.Hour

// note is what a create leaves on disk until its outcome is known.
type note struct {
	At time.Time
	// Names are those of the object, as a digest.
	Names string
	// Mark is set for an adoption.
	Mark string
}

// attempt is a call's host.Attempts, and nil where no note is kept. Notes are kept where
// possible: without one, a retry only adopts its object, which is then not deleted.
type attempt struct {
	path    string
	call    call
	earlier *note
	written *note
}

// findAttempt tells a stack from its copy, which can have the same URNs, by the project's folder.
func findAttempt(c call, cluster Cluster) *attempt {
	home, err := workspace.GetPulumiHomeDir()
	if err != nil || c.Names == nil {
		return nil
	}
	project, _ := os.Getwd()
	address, region := cluster.Endpoint()
	a := &attempt{call: c, path: filepath.Join(home, "nomad", "creating", digest(project, string(c.urn), address, region))}
	var found note
	if text, err := os.ReadFile(a.path); err == nil && json.Unmarshal(text, &found) == nil &&
		time.Since(found.At) < noteLife && found.Names == a.names() {
		a.earlier = &found
	}
	return a
}

func (a *attempt) names() string { return digest(slices.Compact(namesIn(a.call, a.call.inputs))...) }

func (a *attempt) earlierMark() string {
	if a == nil || a.earlier == nil {
		return ""
	}
	return a.earlier.Mark
}

func (a *attempt) write(mark string) {
	a.written = &note{At: time.Now(), Names: a.names(), Mark: mark}
	text, _ := json.Marshal(a.written) // It holds plain values.
	if os.MkdirAll(filepath.Dir(a.path), 0o700) == nil {
		_ = os.WriteFile(a.path, text, 0o600)
	}
}

func (a *attempt) NoteMaking() {
	if _, noted := a.CutOff(); a != nil && !noted {
		a.write("")
	}
}

func (a *attempt) NoteAdopting() {
	if a != nil {
		a.write(a.call.private.mark)
	}
}

func (a *attempt) DropNote() {
	if a != nil && a.written != nil {
		a.written, _ = nil, os.Remove(a.path)
	}
}

func (a *attempt) CutOff() (time.Time, bool) {
	if a == nil || a.earlier == nil || a.earlier.Mark != "" {
		return time.Time{}, false
	}
	return a.earlier.At, true
}

// end drops the note unless the next run needs it. A mark that is in the state must not be given out again.
func (a *attempt) end(r result, err error) {
	if a != nil && !a.call.preview && (err == nil || r.state != nil && (a.earlierMark() != "" || a.written != nil && a.written.Mark != "")) {
		_ = os.Remove(a.path)
	}
}
