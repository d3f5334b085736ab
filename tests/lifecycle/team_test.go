package lifecycle_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// team is one object of each kind that Nomad knows by its name.
type team struct {
	t       *testing.T
	cluster *harness.Cluster
	name    string
}

var members = []string{"namespace", "pool", "policy", "role", "variable", "job"}

func newTeam(t *testing.T, cluster *harness.Cluster) team {
	return team{t, cluster, harness.Name("team")}
}

// edition is one way to write the team's program.
type edition struct {
	// suffix is added to the names of the resources, not of the objects.
	suffix  string
	note    string
	options string
	extra   string
}

func (team team) program(e edition) string {
	if e.note == "" {
		e.note = "first"
	}
	return strings.NewReplacer("SUFFIX", e.suffix, "NAME", team.name, "NOTE", e.note, "OPTIONS", e.options).Replace(`resources:
  namespaceSUFFIX:
    type: nomad:Namespace
    properties: {name: NAME, description: NOTE}
    options: {OPTIONS}
  poolSUFFIX:
    type: nomad:NodePool
    properties: {name: NAME, description: NOTE}
    options: {OPTIONS}
  policySUFFIX:
    type: nomad:AclPolicy
    properties: {name: NAME, description: NOTE, rulesHcl: 'node { policy = "read" }'}
    options: {OPTIONS}
  roleSUFFIX:
    type: nomad:AclRole
    properties: {name: NAME, description: NOTE, policies: [{name: "${policySUFFIX.name}"}]}
    options: {OPTIONS}
  variableSUFFIX:
    type: nomad:Variable
    properties: {namespace: "${namespaceSUFFIX.name}", path: app, items: {note: NOTE}}
    options: {OPTIONS}
  jobSUFFIX:
    type: nomad:Job
    properties:
      jobspec: |
        job "app" {
          namespace = "${namespaceSUFFIX.name}"
          node_pool = "${poolSUFFIX.name}"
          meta { note = "NOTE" }
          group "app" {
            task "app" {
              driver = "raw_exec"
              config { command = "/bin/true" }
            }
          }
        }
    options: {OPTIONS}
` + e.extra)
}

// live describes each object that exists by its note and the index of its creation, so that one
// which was deleted and made again differs.
func (team team) live() map[string]string {
	nomad, inside := team.cluster.API, &api.QueryOptions{Namespace: team.name}
	found := map[string]string{}
	add := func(member, note string, created uint64) { found[member] = fmt.Sprint(note, " since ", created) }
	if o, _, err := nomad.Namespaces().Info(team.name, nil); err == nil {
		add("namespace", o.Description, o.CreateIndex)
	}
	if o, _, err := nomad.NodePools().Info(team.name, nil); err == nil {
		add("pool", o.Description, o.CreateIndex)
	}
	if o, _, err := nomad.ACLPolicies().Info(team.name, nil); err == nil {
		add("policy", o.Description, o.CreateIndex)
	}
	if o, _, err := nomad.ACLRoles().GetByName(team.name, nil); err == nil {
		add("role", o.Description, o.CreateIndex)
	}
	if o, _, err := nomad.Variables().Read("app", inside); err == nil {
		add("variable", o.Items["note"], o.CreateIndex)
	}
	if o, _, err := nomad.Jobs().Info("app", inside); err == nil && !*o.Stop {
		add("job", o.Meta["note"], *o.CreateIndex)
	}
	return found
}

func (team team) requireNote(note string) {
	team.t.Helper()
	live := team.live()
	for _, member := range members {
		require.True(team.t, strings.HasPrefix(live[member], note+" since"), "%s: %q", member, live[member])
	}
}

func renoted(live map[string]string, from, to string) map[string]string {
	changed := map[string]string{}
	for member, description := range live {
		changed[member] = strings.Replace(description, from, to, 1)
	}
	return changed
}

func replaceAll(s *harness.Stack) []string {
	var flags []string
	for _, resource := range s.State() {
		flags = append(flags, "--replace", resource.URN)
	}
	return flags
}
