package job

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/plan"
)

func TestMain(m *testing.M) {
	// With no host, Nomad's warnings about each of the many jobs go to the log.
	log.SetOutput(io.Discard)
	harness.Main(m)
}

// server starts a Nomad with no client, so that no job runs.
func server(t *testing.T, program string) *client.Client {
	agent := harness.Start(t, sandbox.AgentConfig{Program: program, Role: sandbox.Server})
	c, err := client.New(client.Settings{Address: agent.Address, Token: agent.Token, RequestTimeout: time.Minute})
	require.NoError(t, err)
	return c
}

// decided returns the decision about a job, for a new resource or one in state.
func decided(t *testing.T, c *client.Client, in inputs, stored *state) *situation {
	t.Helper()
	s, err := new(jobs).newSituation(t.Context(), c, in, stored, true)
	require.NoError(t, err)
	require.NoError(t, s.look(t.Context()))
	return s
}

// applied carries a decision out, and returns the state.
func applied(ctx context.Context, s *situation) (*state, error) {
	index, err := s.write(ctx)
	if err != nil {
		return nil, err
	}
	now := s.nextState(index)
	return &now, s.follow(ctx, &now, index)
}

func asJSON(job document.Object) inputs {
	text, _ := json.Marshal(job)
	return inputs{Jobspec: string(text), Detach: true, DeregisterOnDestroy: true}
}

// otherWords has a valid alternative for each word that Nomad takes from a closed set.
var otherWords = map[string]string{
	"task_states": "checks", "delay": "fail", "exponential": "fibonacci", "keep_original": "best_score", "file": "dir",
	"prestart": "poststart", "node": "monolith", "host-to-task": "private", "restart": "noop", "POST": "GET", "=": "!=",
	"sighup": "SIGUSR1", "600": "640", "all": "default", "multi-node-multi-writer": "single-node-writer", "driver": "host",
	"http://127.0.0.1/": "http://127.0.0.2/", "127.0.0.1": "127.0.0.9", "bridge": "cni/own", "require_healthy": "ignore_warnings",
}

func typeAt(t reflect.Type, key string) reflect.Type {
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		return t.Elem()
	}
	if t.Kind() == reflect.Struct {
		if field, known := t.FieldByName(key); known {
			return field.Type
		}
	}
	return reflect.TypeFor[any]()
}

// valuesOf returns values for a field that is unset.
func valuesOf(t reflect.Type) []any {
	switch zero := reflect.Zero(t); {
	case zero.CanInt(), zero.CanUint():
		return []any{json.Number("0"), json.Number("7"), json.Number("7000000000")}
	case t.Kind() == reflect.Bool:
		return []any{true, false}
	case t.Kind() == reflect.String:
		return []any{"x"}
	case t == reflect.TypeFor[[]string]():
		return []any{[]any{"x"}}
	case t.Kind() == reflect.Map:
		return []any{map[string]any{"x": ""}}
	case t.Kind() == reflect.Struct:
		return []any{map[string]any{}}
	}
	return nil
}

// eachEdit calls try with the job once for each edit of it: every value changed, set or taken away, every
// list reversed, and every map given an empty entry.
func eachEdit(path string, t reflect.Type, value any, set func(any), try func(string)) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	attempt := func(what string, edited any) {
		set(edited)
		try(path + " " + what)
		set(value)
	}
	switch v := value.(type) {
	case nil:
		for _, guess := range valuesOf(t) {
			attempt(fmt.Sprint("set to ", guess), guess)
		}
		return
	case bool:
		attempt("flipped", !v)
	case json.Number:
		n, _ := v.Int64()
		attempt("raised", json.Number(fmt.Sprint(n+1)))
		if n != 0 {
			attempt("zeroed", json.Number("0"))
		}
	case string:
		if other, closed := otherWords[v]; closed {
			attempt("changed", other)
		} else {
			attempt("changed", v+"x")
		}
	case []any:
		for i, item := range v {
			eachEdit(fmt.Sprintf("%s[%d]", path, i), typeAt(t, ""), item, func(edited any) { v[i] = edited }, try)
		}
		if len(v) > 1 {
			reversed := slices.Clone(v)
			slices.Reverse(reversed)
			attempt("reversed", reversed)
			attempt("shortened", v[1:])
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			eachEdit(path+"."+key, typeAt(t, key), v[key], func(edited any) { v[key] = edited }, try)
		}
		if t.Kind() == reflect.Map && t.Elem().Kind() != reflect.Pointer {
			extended := maps.Clone(v)
			extended["added"] = ""
			attempt("extended", extended)
		}
	}
	if path != "" && !strings.HasSuffix(path, "]") && value != "" && value != false && value != json.Number("0") {
		attempt("removed", nil)
	}
}

func fullJob(t *testing.T, c *client.Client) document.Object {
	text, err := os.ReadFile("testdata/full.nomad.hcl")
	require.NoError(t, err)
	raw, err := jobspec.Parse(t.Context(), c, api.JobsParseRequest{JobHCL: string(text)})
	require.NoError(t, err)
	full, err := document.Decode(raw)
	require.NoError(t, err)
	return full
}

// Servers differ in what they add to a job.
func TestAJobEqualsWhatEachVersionOfNomadStores(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"nomad", "nomad-old"} {
		c := server(t, program)
		jobs := []inputs{asJSON(fullJob(t, c))}
		for i, head := range []string{
			`type = "system"`, "type = \"system\"\nupdate { max_parallel = 2 }", `type = "sysbatch"`, `update { max_parallel = 0 }`,
			"type = \"batch\"\nparameterized {}", "type = \"batch\"\nperiodic { crons = [\"0 3 1 1 *\"] }",
			"reschedule { delay = \"9s\" }\nmigrate { max_parallel = 3 }",
		} {
			jobs = append(jobs, inputs{Detach: true, Jobspec: fmt.Sprintf(
				"job \"j%d\" {\n%s\ngroup \"g\" {\ntask \"t\" { driver = \"exec\" }\n}\n}", i, head)})
		}
		for _, in := range jobs {
			_, err := applied(t.Context(), decided(t, c, in, nil))
			require.NoError(t, err)
			assert.Empty(t, explain.Changes(decided(t, c, in, nil).decision.Changes, nil, nil), "%s: %.60s", program, in.Jobspec)
		}
	}
}

// Nomad is the judge: an edit is one if the job that it then stores differs. Its plan misses many.
func TestEveryEditOfAFullJobIsNamedStoredRefusedAndNotImportedStale(t *testing.T) {
	t.Parallel()
	c := server(t, "nomad")
	full, edits := fullJob(t, c), 0
	// A group at a time keeps each request small.
	for i, group := range full.Get("TaskGroups").([]any) {
		job := full.Clone()
		job.Set("ID", fmt.Sprint("full", i))
		job.Set("TaskGroups", []any{group})
		edits += tryEdits(t, c, job, i == 0)
	}
	require.Greater(t, edits, 600)
}

// notAnEdit matches what makes another job altogether, what only a dispatch sets, and the count that
// passes to the autoscaler.
var notAnEdit = regexp.MustCompile(`^\.(ID|Namespace|Region|Type|Periodic|ParameterizedJob|Multiregion|Dispatch\w+|ParentID|TaskGroups\[0]\.Count removed)\b`)

// patchedUp matches the edits that make no sense, and that Nomad repairs in its own way.
var patchedUp = regexp.MustCompile(`\.(Identity\.Name changed|Volume removed|Hook removed|disk\.Type|SidecarService\.Port)`)

func tryEdits(t *testing.T, c *client.Client, job document.Object, withJobFields bool) (edits int) {
	ctx, original := t.Context(), asJSON(job)
	first := decided(t, c, original, nil)
	stored, err := applied(ctx, first)
	require.NoError(t, err)
	adoption := decided(t, c, original, nil)
	require.Equal(t, plan.Store, adoption.decision.Action, "an equal job is adopted: %v", explain.Changes(adoption.decision.Changes, nil, nil))
	before, live := adoption.live.Job, adoption.live.Job
	register := func(job document.Object) bool {
		if _, err := first.target.Register(ctx, first.request(job), live); err != nil {
			return false
		}
		live, err = first.target.Fetch(ctx)
		require.NoError(t, err)
		return true
	}
	unedited := withoutBlanks(before.Document)

	eachEdit("", reflect.TypeFor[api.Job](), map[string]any(job), func(any) {}, func(edit string) {
		if notAnEdit.MatchString(edit) || !withJobFields && !strings.HasPrefix(edit, ".TaskGroups[") {
			return
		}
		if _, err := job.Typed(); err != nil || !register(job) {
			return
		}
		after, want := live, first.wanted
		want.Address, want.Job, want.Repeatable = stored.prior().Address, job, job
		update := plan.Decide(want, new(stored.prior()), plan.Live{Job: before})
		if len(document.Changes(unedited, withoutBlanks(after.Document))) == 0 {
			assert.Empty(t, explain.Changes(update.Changes, nil, nil), "%s: the preview names a change that is none", edit)
			return
		}
		edits++
		assert.Equal(t, plan.Register, update.Action, "%s: the update drops it", edit)
		if !patchedUp.MatchString(edit) {
			assert.Empty(t, explain.Changes(document.Compare(job, after.Document).Changes, nil, nil), "%s: it differs from itself", edit)
		}

		// Most edits are settled without Nomad's plan, which saves the test much time.
		if len(document.Compare(first.Job, after.Document).Changes) == 0 && !*after.Stop || edits%50 == 0 {
			stale, err := trySource(ctx, inputs{}, api.JobSubmission{Format: "json", Source: original.Jobspec}, c, after)
			require.NoError(t, err)
			assert.True(t, stale == nil || *after.Stop, "%s: the import takes the stale source", edit)
		}
		if len(update.Changes) == 0 || edits%50 == 0 {
			require.True(t, register(first.Job))
			create := decided(t, c, asJSON(job), nil).decision
			assert.NotEmpty(t, create.Changes, "%s: the preview names nothing", edit)
			assert.True(t, create.Taken, "%s: a create is not refused", edit)
		}
	})
	return edits
}

// withoutBlanks drops the empty lists and objects, which Nomad does not tell from missing ones.
func withoutBlanks(job document.Object) document.Object {
	var prune func(any) bool
	prune = func(value any) (blank bool) {
		switch v := value.(type) {
		case map[string]any:
			maps.DeleteFunc(v, func(_ string, field any) bool { return prune(field) })
			return len(v) == 0
		case []any:
			for _, item := range v {
				prune(item)
			}
			return len(v) == 0
		}
		return false
	}
	job = document.Declared(job)
	prune(map[string]any(job))
	return job
}
