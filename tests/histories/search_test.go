// Package histories_test searches for faults of ownership. It runs Pulumi's engine in this process against
// the provider's gRPC server and a real agent, and holds histories of up to three stacks to the checks of
// judge_test.go. Only the rotation of keys, the faults of requests and the CLI are faked. No job ever starts.
package histories_test

import (
	"cmp"
	"flag"
	"io"
	"log"
	"maps"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

var (
	long       = flag.Bool("long", false, "enumerate longer histories, of every subject")
	firstSeed  = flag.Uint64("seed", 1, "the first seed")
	seeds      = flag.Uint64("seeds", 1, "how many seeded histories each subject gets")
	steps      = flag.Int("steps", 8, "how many steps a seeded history has")
	pluginFlag = flag.String("plugin", "", "a plugin in bin/ to search in the place of the present code")
	replayed   = flag.String("history", "", "a history to replay and print, in the place of all searches")
	onlyPart   = flag.String("part", "", "the one part of a long search that this process runs")
)

func TestMain(m *testing.M) {
	// The providers that run in this process get the environment of a sandboxed plugin.
	environment := sandbox.Environ()
	os.Clearenv()
	for _, entry := range append(environment, "TF_LOG=OFF") {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value)
	}
	log.SetOutput(io.Discard)
	debug.SetGCPercent(400)
	harness.Main(m)
}

// newSearch gives the test a Pulumi home of its own, so its subtests may be parallel, and it may not.
func newSearch(t *testing.T, plugin string) *search {
	cluster := harness.Nomad(t)
	t.Setenv("PULUMI_HOME", t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	return &search{setting: setting{t: t, cluster: cluster, plugin: plugin, shell: copyShell(t)}}
}

var (
	// sharing is how an object gains and loses holders.
	sharing = []string{"up", "up import", "destroy", "hand delete"}
	// everything is each action that a search takes.
	everything = []string{
		"up", "up edit", "up import", "up edit adoptExisting", "up move", "up --refresh", "refresh", "destroy", "destroy --refresh",
		"up rename", "up alias edit", "up switch", "up switch edit", "up twin", "up twin switch import", "up drop",
		"up --replace", "up --replace edit", "up --replace move", "up --replace deleteBeforeReplace", "up trigger", "up edit replaceOnChanges",
		"up rename --target=new", "up rename --target=old", "up rename --exclude=new", "up rename --exclude=old",
		"up rename failing", "up --replace failing", "up rename --continue-on-error", "up --continue-on-error unknown", "up --continue-on-error skipped",
		"up --exclude=dependency skipped",
		"hand make", "hand make other", "hand change", "hand delete", "hand purge", "hand rotate",
	}
	// forPacks is short, as each command starts the plugin and a renderer.
	forPacks = []string{"up move", "up rename", "up --continue-on-error unknown", "up --continue-on-error skipped"}
	// afterLoss is what a stack may do whose object has gone.
	afterLoss  = []string{"destroy", "destroy --refresh", "up edit", "up rename"}
	unanswered = []string{killAfter, loseReply}
	overlaps   = []string{"up", "up edit", "destroy"}
	everyUpset = slices.Concat(faultUpsets, overlaps, []string{"up rename", "hand make", "hand delete"})
)

func quickScopes() []scope {
	up, destroy := []string{"up"}, []string{"destroy"}
	all := []scope{
		{start: "Variable:", length: 3, stacks: 3, actions: sharing},
		{start: "Variable: A up; B up; C up import", length: 2, stacks: 3, actions: destroy},
		{start: "Variable: A up; B up", length: 1, stacks: 2, actions: destroy, upsets: []string{killAfter, "destroy"}},
		{start: "Job: A up; hand delete; B up edit", length: 1, stacks: 2, actions: afterLoss},
		{start: "Job: A up; hand delete; B up", length: 1, stacks: 2, actions: []string{"up edit"}},
		{start: "Namespace: A up; hand delete; B up edit", length: 1, stacks: 2, actions: afterLoss},
		{start: "Job: A up", length: 1, stacks: 2, actions: []string{"up", "up edit"}, upsets: []string{loseReply}},
		{start: "Job: A up; hand purge", length: 1, stacks: 2, actions: destroy, upsets: up},
		{start: "Namespace: A up; hand delete", length: 1, stacks: 2, actions: destroy, upsets: up},
		{start: "Pack: A up", length: 1, stacks: 1, actions: forPacks},
		{start: "JobDispatch:", length: 1, stacks: 1, actions: up, upsets: unanswered},
		{start: "runOnce:", length: 1, stacks: 1, actions: up, upsets: unanswered},
	}
	for _, subject := range []string{"Variable", "Job", "JobDispatch", "runOnce"} {
		all = append(all, scope{start: subject + ": A up", length: 1, stacks: 2, actions: everything})
	}
	// Nomad has check-and-set for a variable, for a job's register but not its stop, and not for a namespace.
	for _, subject := range []string{"Variable", "Job", "Namespace"} {
		all = append(all,
			scope{start: subject + ":", length: 1, stacks: 2, actions: up, upsets: slices.Concat(unanswered, overlaps)},
			scope{start: subject + ": A up", length: 1, stacks: 2, actions: destroy, upsets: up})
	}
	return all
}

func longScopes() (all []scope) {
	for _, subject := range slices.Sorted(maps.Keys(subjects)) {
		all = append(all,
			scope{start: subject + ": A up", length: 2, stacks: 2, actions: everything},
			scope{start: subject + ":", length: 5, stacks: 3, actions: sharing},
			scope{start: subject + ": A up", length: 1, stacks: 2, actions: everything, upsets: everyUpset},
			scope{start: subject + ":", length: 3, stacks: 2, actions: sharing, upsets: everyUpset})
	}
	return all
}

// runParts runs the parts of a search: quick ones at once, and long ones in turn. With -history, it runs nothing.
func runParts(t *testing.T, parts map[string]func(*search)) {
	switch {
	case *replayed != "":
		t.Skip("-history is given")
	case *onlyPart != "":
		newSearch(t, *pluginFlag).run(t, map[string]func(*search){*onlyPart: parts[*onlyPart]})
	case *long:
		for _, name := range slices.Sorted(maps.Keys(parts)) {
			runApart(t, name)
		}
	default:
		newSearch(t, *pluginFlag).run(t, parts)
	}
}

// runApart gives a part its own process and agent, since the engine and Nomad both keep some of each history.
func runApart(t *testing.T, part string) {
	only := []string{"-test.run", "^" + t.Name() + "$", "-test.v", "-part", part}
	t.Run(part, func(t *testing.T) {
		child := exec.CommandContext(t.Context(), os.Args[0], slices.Concat(os.Args[1:], only)...)
		child.Stdout, child.Stderr = t.Output(), t.Output()
		require.NoError(t, child.Run())
	})
}

func (s *search) run(t *testing.T, parts map[string]func(*search)) {
	var group sync.WaitGroup
	for name, part := range parts {
		group.Go(func() {
			t.Run(name, func(t *testing.T) {
				own := &search{setting: s.setting}
				own.t = t
				part(own)
				own.report()
			})
		})
	}
	group.Wait()
}

func TestShortHistories(t *testing.T) {
	scopes := quickScopes()
	if *long {
		scopes = longScopes()
	}
	parts := map[string]func(*search){}
	for _, sc := range scopes {
		parts[sc.String()] = func(s *search) { s.enumerate(sc) }
	}
	runParts(t, parts)
}

func TestSeededHistories(t *testing.T) {
	parts := map[string]func(*search){}
	for i, subject := range slices.Sorted(maps.Keys(subjects)) {
		// Its commands cost ten times as much.
		if subject == "Pack" && !*long {
			continue
		}
		parts[subject] = func(s *search) {
			sc := scope{start: subject + ":", length: *steps, stacks: len(stackNames), actions: everything, upsets: everyUpset}
			var group sync.WaitGroup
			for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
				group.Go(func() { s.wander(sc, seed*uint64(len(subjects))+uint64(i)) })
			}
			group.Wait()
		}
	}
	runParts(t, parts)
}

// TestOneHistory prints each request and message of a history, or of those that -history gives, one a line.
func TestOneHistory(t *testing.T) {
	s := newSearch(t, *pluginFlag)
	for text := range strings.Lines(cmp.Or(*replayed, "Variable: A up; B up; A destroy @1 (kill); A destroy")) {
		h, err := parseHistory(text)
		require.NoError(t, err)
		if f, failed := s.replay(h, true, nil); failed {
			t.Error(f)
		} else {
			t.Log(f.log)
		}
	}
}
