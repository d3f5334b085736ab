package run

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

// noteLife bounds the time in which somebody else can have made the object that a note speaks of.
const noteLife = 24 * time.Hour

// Note is what a create leaves on disk until its outcome is known. Notes are kept where possible: without
// one, a retry only adopts its object, which is then not deleted.
type Note struct {
	// Names are those of the object, as a digest.
	Names string
	// Making is when the create set out to make the object, and Joined the mark with which it may be in a record.
	Making time.Time
	Joined string

	path string
}

// FindNote returns the note about a resource and an object, which may be blank. It tells a stack from its
// copy, which can have the same URNs, by the project's folder.
func FindNote(urn, endpoint, names string) Note {
	project, _ := os.Getwd()
	blank := Note{Names: names}
	blank.path, _ = workspace.GetPulumiPath("nomad", "creating", Digest(project, urn, endpoint))
	found := blank
	text, _ := os.ReadFile(blank.path)
	if json.Unmarshal(text, &found) != nil || found.Names != names {
		return blank
	}
	if time.Since(found.Making) > noteLife {
		found.Making = time.Time{}
	}
	return found
}

// Save writes the note, or removes one that is blank.
func (n Note) Save() {
	if n.Making.IsZero() && n.Joined == "" {
		_ = os.Remove(n.path)
	} else if os.MkdirAll(filepath.Dir(n.path), 0o700) == nil {
		text, _ := json.Marshal(n) // It holds plain values.
		_ = os.WriteFile(n.path, text, 0o600)
	}
}
