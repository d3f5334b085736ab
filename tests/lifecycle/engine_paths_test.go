package lifecycle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestARenameThatStopsHalfWayLosesNothing(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	s, before := e.deploy()
	old, renamed := urnsOf(s, ""), urnsOf(s, "2")

	const failing = `  bad: {type: "nomad:AclPolicy", properties: {name: bad, rulesHcl: nonsense}}`
	s.Program(e.program(edition{suffix: "2", options: `dependsOn: ["${bad}"]`, extra: failing}))
	assert.Equal(t, len(kinds), count(s.Fail("up", "--continue-on-error"), "stays in Nomad and in the state"))
	require.Equal(t, before, e.live(), "a dependency has failed")

	// The volume has no note, so its rename succeeds.
	s.Program(e.program(edition{suffix: "2", note: "second"}))
	assert.Equal(t, len(kinds)-1, count(s.Fail("up", "--continue-on-error"), "stays in Nomad and in the state"))
	require.Equal(t, before, e.live(), "the creates were refused")

	s.Program(e.program(edition{suffix: "2"}))
	s.Up(flagAll("--target", renamed)...)
	s.Up(flagAll("--target", slices.DeleteFunc(old, func(urn string) bool { return strings.HasSuffix(urn, "::volume") }))...)
	require.Equal(t, before, e.live(), "two targeted steps")
	assert.Len(t, s.State(), len(kinds))
	assert.Empty(t, e.records())
	s.Destroy()
	assert.Empty(t, e.live())
}

func TestAForcedReplacementTakesAnEditAlong(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	anchor := func(name string) string {
		return fmt.Sprintf("  anchor: {type: \"nomad:Variable\", properties: {namespace: %s, path: %s, items: {k: v}}}\n", e.space, name)
	}
	s := e.stack(edition{options: `replacementTrigger: "1"`, extra: anchor("a")})
	s.Up()
	before := e.live()
	for _, step := range []struct {
		edition
		flags []string
	}{
		{edition{note: "trigger", options: `replacementTrigger: "2"`, extra: anchor("a")}, nil},
		{edition{note: "flag", options: `replacementTrigger: "2"`, extra: anchor("a")}, replaceAll(s)},
		{edition{note: "with", options: `replacementTrigger: "2", replaceWith: ["${anchor}"], dependsOn: ["${anchor}"]`, extra: anchor("b")}, nil},
	} {
		s.Program(e.program(step.edition))
		if step.flags != nil {
			s.Preview(step.flags...)
		}
		result := s.Up(step.flags...)
		for _, k := range kinds {
			assert.Contains(t, result.Steps[k.name], "delete-replaced", "%s: %s", step.note, k.name)
		}
		assert.Zero(t, count(result, adopts), step.note)
		require.Equal(t, before, e.live(), step.note)
		e.cluster.RequireLive(t, e.fill("/v1/job/app?namespace=SPACE"), "Meta: {note: "+step.note+"}")
		e.cluster.RequireLive(t, e.fill("/v1/var/app?namespace=SPACE"), "Items: {note: "+step.note+"}")
	}
	s.Destroy()
	assert.Empty(t, e.live())
	assert.Empty(t, e.records())
}

func TestAnImportByAnotherAddressAndAnAliasedReplacement(t *testing.T) {
	t.Parallel()
	c, name := server(t), harness.Name("moved")
	s := c.Stack(t, `resources:
  space: {type: "nomad:Namespace", properties: {name: %[1]s}}
  token: {type: "nomad:AclToken", properties: {name: %[1]s-1, type: management}}`, name)
	s.Up()
	token := s.Resource("token")
	s.Program(`resources:
  space2: {type: "nomad:Namespace", properties: {name: %[1]s}, options: {provider: "${other}", import: %[1]s}}
  token2:
    type: nomad:AclToken
    properties: {name: %[1]s-2, type: management}
    options: {aliases: [%[2]q], replaceOnChanges: [name]}
%[3]s`, name, token.URN, provider("other", c.Proxy(t).Address))
	s.Up()
	assert.True(t, c.Has(t, "/v1/namespace/"+name))
	assert.False(t, c.Has(t, "/v1/acl/token/"+token.ID), "the old token is revoked")
	s.Destroy()
	assert.False(t, c.Has(t, "/v1/namespace/"+name), "an import takes the object over")
}

func TestAJobKeepsWhatItMustThroughAReplacement(t *testing.T) {
	t.Parallel()
	c := server(t)
	space, next := c.Namespace(t), c.Namespace(t)
	job := func(resource, namespace, id, kind, group, options string) string {
		return fmt.Sprintf(`  %s:
    type: nomad:Job
    options: {%s}
    properties:
      namespace: %s
      jobspec: |
        job %q {
          type = %q
          group "g" {
            %s
            task "t" {
              driver = "raw_exec"
              config { command = "/bin/true" }
            }
          }
        }
`, resource, options, namespace, id, kind, strings.ReplaceAll(group, ";", "\n            "))
	}
	const scaling, retain = "scaling {;min = 1;max = 9;};update {;max_parallel = 0;}", "retainOnDelete: true"
	s := c.Stack(t, "resources:\n"+job("kept", space, "kept", "service", "", retain)+
		job("moved", space, "moved", "service", scaling, "")+job("renamed", space, "a", "service", scaling, ""))
	s.Up()
	for _, id := range []string{"moved", "a"} {
		_, _, err := c.API.Jobs().Scale(id, "g", new(5), "", false, nil, &api.WriteOptions{Namespace: space})
		require.NoError(t, err)
	}
	kept := c.Get(t, "/v1/job/kept?namespace="+space)

	s.Program("resources:\n" + job("kept", space, "kept", "batch", "", retain) +
		job("moved", next, "moved", "service", scaling, "") + job("renamed", space, "b", "service", scaling, ""))
	s.Fail("up", "--continue-on-error").RequireError(t, "kept", "retainOnDelete")
	assert.Equal(t, kept, c.Get(t, "/v1/job/kept?namespace="+space))
	c.RequireLive(t, "/v1/job/moved?namespace="+next, "TaskGroups: [{Count: 5}]")
	c.RequireLive(t, "/v1/job/b?namespace="+space, "TaskGroups: [{Count: 5}]")
}
