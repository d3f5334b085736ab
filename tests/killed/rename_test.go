package killed_test

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRenameRunsNothingAgain(t *testing.T) {
	s := newSite(t)
	s.register("migrate", parameterized)
	s.register("nightly", periodic)
	once := object{"runOnce": true}
	program := func(suffix, version string) object {
		return object{
			"dispatch" + suffix:    s.dispatch("migrate", as("once"), trigger(secret("hunter2"))),
			"twin1" + suffix:       s.dispatch("migrate", as("twin")),
			"twin2" + suffix:       s.dispatch("migrate", as("twin")),
			"edited" + suffix:      s.dispatch("migrate", as("edited"), trigger(version)),
			"forced" + suffix:      s.dispatch("nightly"),
			"live" + suffix:        s.job("live", once),
			"retriggered" + suffix: s.job("retriggered", once, trigger(version)),
			"gone" + suffix:        s.job("gone", once),
			"detached" + suffix:    s.job("gone-detached", once, object{"detach": true}),
			"gone-edited" + suffix: s.job("gone-edited", once, trigger(version)),
		}
	}
	stack := s.stack(program("", "1"))
	stack.Up(wide)
	s.awaitEnd("gone-detached")
	stack.Refresh()
	for _, prefix := range []string{"gone", "migrate/", "nightly/"} {
		s.collect(prefix)
	}
	child := stack.Resource("forced").Outputs["dispatchedJobId"]

	write(t, stack, program("-renamed", "2"))
	preview := stack.Preview().Output
	require.Equal(t, 7, strings.Count(preview, "does not run again"), preview)
	require.Equal(t, 1, strings.Count(preview, "Whether its secret inputs are the same is not known"), preview)
	require.Contains(t, preview, `Job "migrate" runs.`)
	stack.Up(wide)
	want := map[string]int{
		"migrate-once": 1, "migrate-twin": 2, "migrate-edited": 2, "nightly": 1,
		"live": 1, "retriggered": 2, "gone": 1, "gone-detached": 1, "gone-edited": 2,
	}
	require.Equal(t, want, s.runs())
	require.Equal(t, child, stack.Resource("forced-renamed").Outputs["dispatchedJobId"])
	require.Equal(t, "complete", stack.Resource("forced-renamed").Outputs["status"])
	stack.Steady("--refresh")

	stack.Destroy()
	require.Empty(t, s.journal())
}

func TestRunsThatAreAskedForHappen(t *testing.T) {
	s := newSite(t)
	s.register("migrate", parameterized)
	program := func(version string) object {
		return object{"cycled": s.dispatch("migrate", as("cycled"), trigger(version)), "first": s.dispatch("migrate", as("twin"))}
	}
	stack := s.stack(program("1"))
	stack.Up()
	// The other stack has the same project and stack names, in a backend of its own.
	s.stack(object{"another": s.dispatch("migrate", as("twin"))}).Up()
	require.Equal(t, map[string]int{"migrate-cycled": 1, "migrate-twin": 2}, s.runs())

	withTwin := func(version string) object {
		resources := program(version)
		resources["second"] = s.dispatch("migrate", as("twin"))
		resources["second"].(object)["options"] = object{"dependsOn": []string{"${first}"}}
		return resources
	}
	write(t, stack, withTwin("2"))
	stack.Up()
	require.Equal(t, map[string]int{"migrate-cycled": 2, "migrate-twin": 3}, s.runs())
	write(t, stack, withTwin("1"))
	stack.Up("--replace", stack.Resource("first").URN)
	require.Equal(t, map[string]int{"migrate-cycled": 3, "migrate-twin": 4}, s.runs())

	// The program cannot declare the old resource before the new one has been made.
	late := withTwin("1")
	late["early"] = s.dispatch("migrate", as("cycled"), trigger("1"))
	late["cycled"].(object)["options"] = object{"dependsOn": []string{"${early}"}}
	write(t, stack, late)
	require.Contains(t, stack.Fail("preview").Output, `give "early" triggers of its own`)

	write(t, stack, program("1"))
	stack.Destroy()
	stack.Up()
	require.Equal(t, map[string]int{"migrate-cycled": 4, "migrate-twin": 5}, s.runs())
}

func TestOnlyTheOldResourcesDeleteConfirmsARename(t *testing.T) {
	s := newSite(t)
	s.register("migrate", parameterized)
	program := func(version string, twins ...string) object {
		resources := object{"slow": s.job("slow", trigger(version)), "first": s.dispatch("migrate")}
		resources["first"].(object)["options"] = object{"dependsOn": []string{"${slow}"}}
		for _, name := range twins {
			resources[name] = s.dispatch("migrate")
		}
		return resources
	}
	stack, proxy := s.stack(program("1")), s.cluster.Proxy(t)
	stack.Setenv("NOMAD_ADDR", proxy.Address)
	stack.Up()

	// The program declares the first only after a rollout that outlasts the provider's patience when idle.
	proxy.Inject("^PUT /v1/jobs$", 1, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		time.Sleep(3 * time.Second)
		nomad.ServeHTTP(w, r)
	})
	write(t, stack, program("2", "second"))
	require.NotContains(t, stack.Up(wide).Output, "does not run again")
	require.Equal(t, 2, s.runs()["migrate"])

	write(t, stack, program("2", "second", "third"))
	third := strings.TrimSuffix(stack.Resource("second").URN, "second") + "third"
	require.Contains(t, stack.Up("--target", third).Output, "a later update runs the job")
	require.Equal(t, 2, s.runs()["migrate"])
	require.Equal(t, map[string][]string{"third": {"update"}}, stack.Up(wide).Steps)
	require.Equal(t, 3, s.runs()["migrate"])
	require.NotEqual(t, stack.Resource("second").Outputs["dispatchedJobId"], stack.Resource("third").Outputs["dispatchedJobId"])
	stack.Steady()

	renamed := program("2", "second", "renamed")
	renamed["bad"] = resource("AclPolicy", object{"name": "bad", "rulesHcl": "nonsense"})
	renamed["renamed"].(object)["options"] = object{"dependsOn": []string{"${bad}"}}
	write(t, stack, renamed)
	require.Contains(t, stack.Fail("up", "--continue-on-error", wide).Output, "stays in Nomad and in the state")
	write(t, stack, program("2", "second", "renamed"))
	stack.Up(wide)
	require.Equal(t, 3, s.runs()["migrate"])
	stack.Steady()

	stack.Destroy()
	require.Empty(t, s.journal())
}

func TestJournalHoldsNothingOfASecret(t *testing.T) {
	s := newSite(t)
	s.register("migrate", parameterized)
	program := func(value string) object {
		job := s.job("seed", object{"runOnce": true}, trigger(secret(value)))
		job["properties"].(object)["jobspec"] = secret(strings.ReplaceAll(s.hcl("seed", `meta { key = "`+value+`" }`), "$", "$$"))
		return object{
			"dispatch": s.dispatch("migrate", trigger(secret(value)), object{"meta": object{"key": secret(value)}, "payload": secret(value)}),
			"job":      job,
		}
	}
	// Whatever is the same for two secrets says nothing of either. The rest is random, or Nomad's.
	digests := func() (found []string) {
		for path, entries := range s.journal() {
			found = append(append(found, path), digestFields.FindAllString(entries, -1)...)
		}
		return slices.Sorted(slices.Values(found))
	}
	stack := s.stack(program("first-secret"))
	stack.Up()
	before := digests()
	require.Len(t, before, 3)
	write(t, stack, program("second-secret"))
	stack.Up()
	require.Equal(t, before, digests())
	require.Equal(t, map[string]int{"migrate": 2, "seed": 2}, s.runs())
	require.NotContains(t, strings.Join(slices.Collect(maps.Values(s.journal())), ""), "-secret")
}

var digestFields = regexp.MustCompile(`"(Inputs|Triggers)":"[^"]*"`)

func TestTokenThatMayKeepNoJournalIsToldThePolicy(t *testing.T) {
	s := newSite(t)
	s.register("migrate", parameterized)
	stack := s.stack(object{"dispatch": s.dispatch("migrate"), "job": s.job("seed", object{"runOnce": true})})
	stack.Setenv("NOMAD_TOKEN", s.cluster.TokenFor(t, `namespace "`+s.namespace+`" { policy = "write" }`))
	output := stack.Up().Output
	require.Equal(t, map[string]int{"migrate": 1, "seed": 1}, s.runs())
	policy := regexp.MustCompile("policy needs `(.*)`").FindStringSubmatch(output)
	require.Contains(t, output, "A killed update or a rename would repeat this run")
	require.Contains(t, output, "A rename would repeat this run once Nomad has collected it")

	stack.Setenv("NOMAD_TOKEN", s.cluster.TokenFor(t, strings.Replace(policy[1], "{", `{ policy = "write"`+"\n", 1)))
	write(t, stack, object{"dispatch": s.dispatch("migrate", trigger("2")), "job": s.job("seed", object{"runOnce": true}, trigger("2"))})
	require.NotContains(t, stack.Up().Output, "warning")
	require.Len(t, s.journal(), 2)
}
