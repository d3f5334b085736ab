package faults_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of TestRandomHistoriesConverge")
	seeds     = flag.Uint64("seeds", 2, "how many seeds it tries")
	rounds    = flag.Int("rounds", 5, "how many rounds a seed has")
)

// object is what the program asks of one Nomad object.
type object struct {
	kind, name, note string
}

// history is a stack under random edits, outside changes and injected faults.
type history struct {
	t       *testing.T
	random  *rand.Rand
	nomad   *api.Client
	proxy   *harness.Proxy
	stack   *harness.Stack
	space   string
	program map[string]object
	serial  int
	// triggers and aliases hold those options, by resource.
	triggers, aliases map[string]string
	// other is a second stack, which meets no faults. It drops what it shares at its next update.
	other          *harness.Stack
	theirs, shared map[string]object
}

func TestRandomHistoriesConverge(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			c := server(t)
			h := &history{
				t: t, random: rand.New(rand.NewPCG(seed, seed)), nomad: c.API, proxy: c.Proxy(t),
				stack: c.Stack(t, ""), space: c.Namespace(t), program: map[string]object{},
				triggers: map[string]string{}, aliases: map[string]string{}, other: c.Stack(t, ""), theirs: map[string]object{},
			}
			h.stack.Setenv("NOMAD_ADDR", h.proxy.Address)
			for _, kind := range slices.Sorted(maps.Keys(kinds)) {
				h.add(kind)
			}
			h.converge()
			for range *rounds {
				h.round()
			}
			h.stack.Destroy()
			require.ElementsMatch(t, slices.AppendSeq(slices.Collect(maps.Values(h.theirs)), maps.Values(h.shared)), h.live())
			h.other.Destroy()
			require.Empty(t, h.live())
		})
	}
}

func pick[T any](h *history, choices []T) T { return choices[h.random.IntN(len(choices))] }

func (h *history) fresh(prefix string) string {
	h.serial++
	return fmt.Sprint(prefix, "-", h.serial)
}

func (h *history) add(kind string) {
	h.program[h.fresh(kind)] = object{kind, h.fresh(h.space), h.fresh("note")}
}

// round lets one update meet trouble, and then requires that one refresh and update put all right.
func (h *history) round() {
	flags := []string{"up"}
	if h.random.IntN(2) == 0 {
		flags = append(flags, "--continue-on-error")
	}
	before := h.declare(h.theirs, h.shared)
	h.shared = map[string]object{}
	resources := slices.Sorted(maps.Keys(h.program))
	h.random.Shuffle(len(resources), func(i, j int) { resources[i], resources[j] = resources[j], resources[i] })
	for _, resource := range resources[:min(4, len(resources))] {
		flags = append(flags, h.disturb(resource)...)
	}
	h.add(pick(h, slices.Sorted(maps.Keys(kinds))))
	if after := h.declare(h.theirs, h.shared); after != before {
		h.other.Program(after)
		h.other.Up()
	}
	for range 3 {
		h.proxy.Inject("^"+pick(h, []string{"GET", "PUT", "DELETE"}), 1, pick(h, passingFaults))
	}
	if h.random.IntN(2) == 0 {
		h.proxy.Inject("^"+pick(h, []string{"GET", "PUT", "DELETE"}), 1+h.random.IntN(3), harness.Reply(500, "out of order"))
	}
	h.write()
	h.t.Log("the troubled update ended with:", h.stack.Try(flags...).Err)
	h.proxy.Reset()
	h.converge()
}

// disturb does one thing to a resource, and returns the flags that it needs.
func (h *history) disturb(resource string) []string {
	o := h.program[resource]
	urn := h.stack.Resource(resource).URN
	actions := []string{
		"edit", "new name", "rename", "rename in two steps", "alias", "remove", "replace", "replace and edit", "trigger and edit",
		"outside edit", "outside delete",
	}
	// A second token of the same name would be another token.
	if o.kind != "token" {
		actions = append(actions, "share", "move")
	}
	action := pick(h, actions)
	h.t.Log(action, resource, o)
	switch action {
	case "edit":
		h.program[resource] = object{o.kind, o.name, h.fresh("note")}
	case "new name":
		h.program[resource] = object{o.kind, h.fresh(h.space), o.note}
	case "rename":
		h.rename(resource)
	case "rename in two steps":
		renamed := strings.TrimSuffix(urn, resource) + h.rename(resource)
		h.write()
		h.stack.Up("--target", renamed)
		return []string{"--target", urn}
	case "alias":
		renamed := h.rename(resource)
		h.program[renamed], h.aliases[renamed] = object{o.kind, o.name, h.fresh("note")}, urn
	case "share":
		h.shared[h.fresh(o.kind)] = o
	case "move":
		delete(h.program, resource)
		h.theirs[h.fresh(o.kind)] = o
	case "trigger and edit":
		h.program[resource], h.triggers[resource] = object{o.kind, o.name, h.fresh("note")}, h.fresh("trigger")
	case "replace and edit":
		h.program[resource] = object{o.kind, o.name, h.fresh("note")}
		return []string{"--replace", urn}
	case "remove":
		delete(h.program, resource)
	case "replace":
		return []string{"--replace", urn}
	case "outside edit":
		require.NoError(h.t, kinds[o.kind].edit(h, o.name))
	case "outside delete":
		require.NoError(h.t, kinds[o.kind].remove(h, o.name))
	}
	return nil
}

func (h *history) rename(resource string) string {
	renamed := h.fresh(h.program[resource].kind)
	h.program[renamed] = h.program[resource]
	delete(h.program, resource)
	return renamed
}

func (h *history) write() { h.stack.Program(h.declare(h.program)) }

func (h *history) declare(parts ...map[string]object) string {
	program := "resources:\n"
	for _, part := range parts {
		for _, resource := range slices.Sorted(maps.Keys(part)) {
			o, options := part[resource], fmt.Sprintf("replacementTrigger: %q", cmp.Or(h.triggers[resource], "first"))
			if alias := h.aliases[resource]; alias != "" {
				options += fmt.Sprintf(", aliases: [%q], replaceOnChanges: ['*']", alias)
			}
			declaration := strings.NewReplacer("NAME", o.name, "NOTE", o.note, "SPACE", h.space).Replace(kinds[o.kind].declaration)
			program += fmt.Sprintf("  %s: %s, options: {%s}}\n", resource, strings.TrimSuffix(declaration, "}"), options)
		}
	}
	return program
}

func (h *history) live() []object {
	var objects []object
	for kind, operations := range kinds {
		for _, o := range operations.list(h) {
			if strings.HasPrefix(o.name, h.space+"-") {
				objects = append(objects, object{kind, o.name, o.note})
			}
		}
	}
	return objects
}

func (h *history) converge() {
	h.write()
	h.stack.Up("--refresh")
	require.ElementsMatch(h.t, slices.AppendSeq(slices.Collect(maps.Values(h.program)), maps.Values(h.theirs)), h.live())
	var stored []string
	for _, resource := range h.stack.State() {
		require.Empty(h.t, resource.InitErrors)
		stored = append(stored, resource.Name())
	}
	require.ElementsMatch(h.t, slices.Collect(maps.Keys(h.program)), stored)
	h.stack.Steady("--refresh")
}
