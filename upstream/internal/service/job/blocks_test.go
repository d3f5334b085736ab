package job

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

type fields = map[string]any

// blockForms is testdata/blocks.yaml, which explains its parts.
type blockForms struct {
	Base                     fields
	Minimal, InParent, InJob map[string]fields
	Beside                   map[string]fields
	Values                   fields
	NotRegistered            []string
	Shapes                   map[string]fields
}

func readBlockForms(t *testing.T) (forms blockForms) {
	text, err := os.ReadFile("testdata/blocks.yaml")
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &forms))
	return forms
}

// mutatingServer has the settings under which a server adds the most to a job, and no client. A server
// writes a gateway's configuration to Consul, so a fake Consul accepts that. Vault is never called.
func mutatingServer(t *testing.T) *client.Client {
	consul := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/config" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, "true")
	}))
	t.Cleanup(consul.Close)
	agent := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server, ExtraHCL: fmt.Sprintf(`
		server {
			job_default_priority = 60
		}
		consul {
			address = %q
			service_identity { aud = ["consul.io"] }
			task_identity { aud = ["consul.io"] }
		}
		vault {
			enabled = true
			address = %q
			default_identity { aud = ["vault.io"] }
		}`, consul.Listener.Addr(), "unix://"+filepath.Join(t.TempDir(), "vault.sock"))})
	c, err := client.New(client.Settings{Address: agent.Address, Token: agent.Token, RequestTimeout: time.Minute})
	require.NoError(t, err)
	return c
}

// blockTrial registers jobs on one server.
type blockTrial struct {
	blockForms
	t    *testing.T
	c    *client.Client
	sent int
	// registered has the blocks that Nomad took, and taken their fields, as "Block.field".
	registered, taken map[string]bool
}

// try registers a job, and requires it to equal its source. It returns Nomad's refusal.
func (b *blockTrial) try(what string, job fields) error {
	b.sent++
	job["id"] = fmt.Sprint("job", b.sent)
	text, err := json.Marshal(job)
	require.NoError(b.t, err)
	ctx := b.t.Context()
	s, err := new(jobs).newSituation(ctx, b.c, inputs{Spec: string(text)}, nil, true)
	if err == nil {
		_, err = s.target.Register(ctx, s.request(s.Job), nil)
	}
	if err != nil {
		return err
	}
	require.NoError(b.t, s.look(ctx))
	if changes := explain.Changes(s.decision.Changes, nil, nil); len(changes) > 0 {
		b.t.Errorf("%s differs from its source:\n%s", what, explain.Plan("", changes, nil))
	}
	return nil
}

func blockName(block *spec.Block) string {
	return cmp.Or(strings.TrimPrefix(block.Name, "JobSpec"), "Job")
}

// blockOf returns the block that a field holds one or several of, or nil.
func blockOf(field *spec.Field) *spec.Block {
	if field.Kind == spec.List {
		return field.Element.Block
	}
	return field.Block
}

func copyOf(original fields) fields {
	copied := fields{}
	text, _ := json.Marshal(original)
	_ = json.Unmarshal(text, &copied)
	if copied == nil {
		return fields{}
	}
	return copied
}

// build returns the least job that has a block at the end of path, with more values in that block.
func (b *blockTrial) build(path []*spec.Field, more fields) fields {
	job := copyOf(b.Base)
	current, parent := job, "Job"
	for _, field := range path {
		place, name := parent+"."+field.Name, blockName(blockOf(field))
		maps.Copy(job, copyOf(b.InJob[place]))
		maps.Copy(current, copyOf(b.InParent[place]))
		if current[field.Name] == nil {
			current[field.Name] = copyOf(b.Minimal[name])
			if field.Kind == spec.List {
				current[field.Name] = []any{current[field.Name]}
			}
		}
		next := current[field.Name]
		if list, repeated := next.([]any); repeated {
			next = list[0]
		}
		current, parent = next.(fields), name
	}
	maps.Copy(current, more)
	return job
}

// valueFor returns a value for a field that holds no block.
func (b *blockTrial) valueFor(block string, field *spec.Field) any {
	for _, key := range []string{block + "." + field.Name, field.Name} {
		if given, ok := b.Values[key]; ok {
			return given
		}
	}
	if field.Enum != nil {
		return field.Enum.Values[0]
	}
	return map[spec.Kind]any{
		spec.String: "Text", spec.Duration: "7s", spec.Int: 2, spec.Number: 0.5, spec.Bool: true,
		spec.List: []any{"b", "a"}, spec.Map: fields{"Key": "value"}, spec.FreeForm: fields{"key": "value"},
	}[field.Kind]
}

// walk tries the block at the end of path, and then each block within it.
func (b *blockTrial) walk(where string, block *spec.Block, path []*spec.Field) {
	name := blockName(block)
	if err := b.try(where, b.build(path, nil)); err != nil {
		b.t.Logf("Nomad takes no %s: %s", where, err)
		return
	}
	b.registered[name] = true
	plain := slices.DeleteFunc(slices.Clone(block.Fields), func(f *spec.Field) bool { return blockOf(f) != nil })
	b.tryFull(where, name, path, plain)
	for _, field := range block.Fields {
		if inner := blockOf(field); inner != nil {
			b.walk(where+"."+field.Name, inner, append(slices.Clip(path), field))
		}
	}
}

// tryFull sets all fields of a block. Where some exclude others, it sets as many as Nomad takes together,
// and then each of the rest by itself.
func (b *blockTrial) tryFull(where, block string, path []*spec.Field, plain []*spec.Field) {
	all := fields{}
	for _, field := range plain {
		if !slices.Contains(b.NotRegistered, block+"."+field.Name) {
			all[field.Name] = b.valueFor(block, field)
		}
	}
	takes := func(set fields) bool {
		err := b.try(fmt.Sprint(where, " with ", set), b.build(path, set))
		for name := range set {
			b.taken[block+"."+name] = b.taken[block+"."+name] || err == nil
		}
		return err == nil
	}
	if takes(all) {
		return
	}
	together := fields{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		together[name] = all[name]
		if !takes(together) {
			delete(together, name)
			alone := copyOf(b.Beside[block+"."+name])
			alone[name] = all[name]
			takes(alone)
		}
	}
}

func TestEveryBlockEqualsItsSourceOnceRegistered(t *testing.T) {
	t.Parallel()
	b := &blockTrial{blockForms: readBlockForms(t), t: t, c: mutatingServer(t), registered: map[string]bool{}, taken: map[string]bool{}}
	b.walk("job", spec.Types().Job, nil)
	var refused []string
	for _, block := range spec.Types().Blocks {
		name := blockName(block)
		if !b.registered[name] {
			refused = append(refused, name)
			continue
		}
		for _, field := range block.Fields {
			if blockOf(field) == nil && !b.taken[name+"."+field.Name] {
				refused = append(refused, name+"."+field.Name)
			}
		}
	}
	assert.ElementsMatch(t, b.NotRegistered, refused, "testdata/blocks.yaml needs a valid form for each block, and a value for each field")
	for name, shape := range b.Shapes {
		assert.NoError(t, b.try(name, b.build([]*spec.Field{spec.Types().Job.Field("groups")}, shape)), name)
	}
}
