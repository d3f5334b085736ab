package histories_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// toAgent keeps all histories together under the agent's limit of connections.
var toAgent = &http.Client{Transport: &http.Transport{MaxConnsPerHost: 64, MaxIdleConnsPerHost: 64, DisableCompression: true}}

func (w *world) send(ctx context.Context, method, path, token string, body io.Reader) (*http.Response, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, w.cluster.Address+path, body)
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("X-Nomad-Token", token)
	reply, err := toAgent.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = reply.Body.Close() }()
	content, err := io.ReadAll(reply.Body)
	return reply, content, err
}

// call is a request of the test's own. It returns nothing for what Nomad does not have.
func (w *world) call(method, path, body string) []byte {
	reply, content, err := w.send(context.Background(), method, path, w.cluster.Token, strings.NewReader(body))
	switch {
	case err != nil:
		w.t.Errorf("%s %s: %v", method, path, err)
	case reply.StatusCode < http.StatusMultipleChoices:
		return content
	case reply.StatusCode != http.StatusNotFound || method != http.MethodGet:
		w.t.Errorf("%s %s: %s", method, path, content)
	}
	return nil
}

// fill puts values in the place of a subject's placeholders.
func (w *world) fill(text, object string, note int) string {
	if strings.Contains(text, "UUID") {
		text = strings.TrimSuffix(strings.ReplaceAll(text, "UUID", w.look(object).ID), "/")
	}
	return strings.NewReplacer("NAME", object, "SPACE", w.name, "NOTE", fmt.Sprint("note-", note), "PACK", w.pack).Replace(text)
}

// sight is an object as Nomad has it now. A stopped job does not exist.
type sight struct {
	exists bool
	note   int

	ID          string
	CreateIndex uint64
	Version     int
	Stop        bool
}

var noteText = regexp.MustCompile(`note-(\d+)`)

func (w *world) look(object string) sight {
	return w.lookAt(w.fill(cmp.Or(w.subject.read, jobPath), object, 0))
}

func (w *world) lookAt(path string) (s sight) {
	content := w.call(http.MethodGet, path, "")
	if content == nil {
		return s
	}
	if err := json.Unmarshal(content, &s); err != nil {
		w.t.Errorf("%s: %v", path, err)
	}
	if found := noteText.FindSubmatch(content); found != nil {
		s.note, _ = strconv.Atoi(string(found[1])) // It is digits.
	}
	s.exists = !s.Stop
	return s
}

// runs returns the versions of batch jobs that Nomad is to run.
func (w *world) runs() (found []sight) {
	var jobs []struct {
		ID               string
		ParameterizedJob bool
	}
	if err := json.Unmarshal(w.call(http.MethodGet, "/v1/jobs?namespace="+w.name, ""), &jobs); err != nil {
		w.t.Errorf("the jobs of %s: %v", w.name, err)
	}
	for _, job := range jobs {
		if !job.ParameterizedJob {
			if run := w.look(job.ID); run.exists {
				found = append(found, run)
			}
		}
	}
	return found
}

// canByHand tells whether an action by hand makes sense now.
func (w *world) canByHand(action string) bool {
	switch {
	case w.subject.runs:
		return len(w.runs()) > 0
	case action == "rotate":
		return true
	case action == "make other":
		return !w.look(w.objects()[1]).exists
	}
	return w.look(w.objects()[0]).exists != (action == "make")
}

// The notes that somebody writes by hand: the one that programs start with, and one that none has.
const commonNote, strangeNote = 1, 99

// byHand acts on the first object. "make other" makes the one that "move" leads to. For runs, a delete is
// Nomad's garbage collection.
func (w *world) byHand(action string) {
	s, object := w.subject, w.objects()[0]
	write := func(object string, note int) {
		w.call(http.MethodPut, w.fill(s.write, object, note), w.fill(s.body, object, note))
	}
	purge := func(id string) { w.call(http.MethodDelete, w.fill(jobPath, id, 0)+"&purge=true", "") }
	switch {
	case s.runs:
		for _, run := range w.runs() {
			purge(run.ID)
		}
	case action == "make":
		write(object, commonNote)
	case action == "make other":
		write(w.objects()[1], strangeNote)
	case action == "change":
		write(object, strangeNote)
	case action == "delete":
		w.call(http.MethodDelete, w.fill(cmp.Or(s.remove, s.read), object, 0), "")
	case action == "purge":
		purge(object)
	case action == "rotate":
		w.rotations.Add(1)
	default:
		w.t.Errorf("nobody can %q by hand", action)
	}
	w.observe(hand)
}
