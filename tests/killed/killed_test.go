package killed_test

import (
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// wide lets all the resources of a test wait at once, however few processors there are.
const wide = "--parallel=16"

func TestKilledUpdateRunsNothingTwice(t *testing.T) {
	s := newSite(t)
	for _, id := range []string{"migrate", "unanswered", "collected"} {
		s.register(id, parameterized)
	}
	s.register("nightly", periodic)
	s.register("unforced", periodic)
	triggered := func(value string) object {
		return object{
			"triggered":   s.job("triggered", trigger(value)),
			"hidden":      s.job("hidden", trigger(secret("secret-"+value))),
			"replacement": s.dispatch("migrate", as("replacement"), trigger(value)),
		}
	}
	stack, proxy := s.stack(triggered("1")), s.cluster.Proxy(t)
	stack.Setenv("NOMAD_ADDR", proxy.Address)
	stack.Up(wide)

	program := triggered("2")
	maps.Copy(program, object{
		"twin1": s.dispatch("migrate", as("twin")), "twin2": s.dispatch("migrate", as("twin")),
		"rekeyed":    s.dispatch("migrate", object{"meta": object{"as": "-rekeyed", "key": secret("wrong")}}),
		"keyed":      s.dispatch("migrate", object{"meta": object{"as": "-keyed", "key": secret("right")}, "payload": secret("payload")}),
		"unanswered": s.dispatch("unanswered", object{"detach": true}),
		"collected":  s.dispatch("collected"),
		"nightly":    s.dispatch("nightly"),
		"unforced":   s.dispatch("unforced"),
		"new":        s.job("new"),
	})
	write(t, stack, program)
	var withheld atomic.Int32
	proxy.Inject("unanswered/dispatch$|unforced/periodic/force$", 2, withholdReply(&withheld))
	s.close()
	want := map[string]int{
		"triggered": 2, "hidden": 2, "migrate-replacement": 2, "migrate-twin": 2, "migrate-rekeyed": 1, "migrate-keyed": 1,
		"unanswered": 1, "collected": 1, "nightly": 1, "unforced": 1, "new": 1,
	}
	update := stack.Start("up", wide)
	// The journal comes to name the seven runs whose replies arrive, and the one that is being replaced.
	noted := func() int { return strings.Count(strings.Join(slices.Collect(maps.Values(s.journal())), ""), `"Job":`) }
	harness.Eventually(t, "all runs have started", func() bool {
		return maps.Equal(want, s.runs()) && withheld.Load() == 2 && noted() == 8
	})
	update.Kill()
	s.open()
	s.collect("collected/")

	program["rekeyed"] = s.dispatch("migrate", object{"meta": object{"as": "-rekeyed", "key": secret("right")}})
	want["migrate-rekeyed"]++
	write(t, stack, program)
	stack.Refresh("--clear-pending-creates")
	next := stack.Fail("up", "--continue-on-error", wide)
	require.Equal(t, want, s.runs())
	require.Contains(t, next.Output, "in an update that was cut off")
	for _, resource := range stack.State() {
		if resource.Name() == "collected" {
			require.Contains(t, resource.InitErrors[0], "was not seen to succeed, and Nomad no longer has it")
		} else {
			require.Empty(t, resource.InitErrors, resource.URN)
		}
	}
	require.Len(t, stack.State(), len(program))

	stack.Destroy()
	require.Empty(t, s.journal())
	for _, job := range s.jobs() {
		require.Equal(t, slices.Contains([]string{"triggered", "hidden", "new"}, job.ID), job.Stop, job.ID)
	}
}

func TestKilledUpdateLeaksNoTokenOrBindingRule(t *testing.T) {
	s := newSite(t)
	method := harness.Name("method")
	s.cluster.Put(t, "/v1/acl/auth-method", `{Name: `+method+`, Type: JWT, TokenLocality: local, MaxTokenTTL: 1h,
		Config: {JWKSURL: "`+s.cluster.Address+`/.well-known/jwks.json"}}`)
	token := func(name string) object { return resource("AclToken", object{"name": name, "type": "management"}) }
	rule := func(name string) object {
		return resource("AclBindingRule", object{"authMethod": method, "description": name, "bindType": "management"})
	}
	stack, proxy := s.stack(object{"token": token("marked"), "rule": rule("marked")}), s.cluster.Proxy(t)
	stack.Setenv("NOMAD_ADDR", proxy.Address)
	labels := func() map[string]string {
		tokens, _, err := s.cluster.API.ACLTokens().List(nil)
		require.NoError(t, err)
		rules, _, err := s.cluster.API.ACLBindingRules().List(nil)
		require.NoError(t, err)
		found := map[string]string{}
		for _, token := range tokens {
			if token.Type == "management" && token.Name != "Bootstrap Token" {
				found[token.AccessorID] = token.Name
			}
		}
		for _, rule := range rules {
			found[rule.ID] = rule.Description
		}
		return found
	}
	killAt := func(request string, times int) {
		var withheld atomic.Int32
		proxy.Inject(request, times, withholdReply(&withheld))
		update := stack.Start("up", wide)
		harness.Eventually(t, "Nomad has the writes", func() bool { return int(withheld.Load()) == times })
		update.Kill()
	}

	killAt("PUT /v1/acl/(token|binding-rule)$", 2)
	marked := labels()
	require.Len(t, marked, 2)
	killAt("PUT /v1/acl/(token|binding-rule)/", 2)
	labelled := labels()
	require.Equal(t, []string{"marked", "marked"}, slices.Collect(maps.Values(labelled)), "those that had the mark are deleted")

	foreign := s.cluster.Put(t, "/v1/acl/token", `{Name: being created X by another, Type: management}`)["AccessorID"].(string)
	next := stack.Up()
	for id := range labelled {
		require.Regexp(t, "warning: Nomad has an equal ACL (token|binding rule) already: "+id, next.Output)
	}
	require.Contains(t, next.Output, "has not finished making the ACL token "+foreign)
	require.Len(t, labels(), 5, "what may be in use is not deleted")
}
