package lifecycle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

type kind struct{ name, kind, properties, path string }

// kinds has each kind of object that a plain agent offers and a second resource can name. Those that need
// a CSI plugin or Nomad Enterprise take the same steps in harness.Lifecycle.
var kinds = []kind{
	{"namespace", "Namespace", `name: NAME, description: NOTE`, "/v1/namespace/NAME"},
	{"pool", "NodePool", `name: NAME, description: NOTE`, "/v1/node/pool/NAME"},
	{"policy", "AclPolicy", `name: NAME, description: NOTE, rulesHcl: 'node { policy = "read" }'`, "/v1/acl/policy/NAME"},
	{"role", "AclRole", `name: NAME, description: NOTE, policies: [{name: NAME-base}]`, "/v1/acl/role/name/NAME"},
	{"method", "AclAuthMethod", `name: NAME, type: JWT, tokenLocality: local, maxTokenTtl: 1h0m0s,
      config: {jwksUrl: "http://127.0.0.1:1/keys", boundAudiences: [NOTE]}`, "/v1/acl/auth-method/NAME"},
	{"variable", "Variable", `namespace: SPACE, path: app, items: {note: NOTE}`, "/v1/var/app?namespace=SPACE"},
	{"volume", "DynamicHostVolume", `namespace: SPACE, name: NAME, pluginId: mkdir,
      capabilities: [{accessMode: single-node-writer, attachmentMode: file-system}]`, "/v1/volumes?type=host&namespace=SPACE"},
	{"meta", "NodeMeta", `nodeId: NODE, meta: {NAME: NOTE}`, "/v1/client/metadata?node_id=NODE"},
	{"job", "Job", `namespace: SPACE, jobspec: '{"ID": "app", "Meta": {"note": "NOTE"}, "TaskGroups": [{"Name": "g", "Count": 0,
      "Tasks": [{"Name": "t", "Driver": "raw_exec", "Config": {"command": "/bin/true"}}]}]}'`, "/v1/job/app?namespace=SPACE"},
}

// estate is one object of each of kinds, none of which depends on another.
type estate struct {
	t           *testing.T
	cluster     *harness.Cluster
	name, space string
	kinds       []kind
	fill        func(string) string
}

func newEstate(t *testing.T) estate {
	c := harness.Nomad(t)
	e := estate{t: t, cluster: c, name: harness.Name("estate"), space: c.Namespace(t), kinds: kinds}
	e.fill = strings.NewReplacer("NAME", e.name, "SPACE", e.space, "NODE", c.NodeID(t)).Replace
	c.Put(t, e.fill("/v1/acl/policy/NAME-base"), e.fill(`{Name: NAME-base, Rules: 'node { policy = "read" }'}`))
	return e
}

// without leaves out some kinds.
func (e estate) without(names ...string) estate {
	e.kinds = slices.DeleteFunc(slices.Clone(e.kinds), func(k kind) bool { return slices.Contains(names, k.name) })
	return e
}

func (e estate) program(edition edition) string {
	program := "resources:\n"
	for _, k := range e.kinds {
		program += fmt.Sprintf("  %s:\n    type: nomad:%s\n    properties: {%s}\n    options: {%s}\n",
			k.name+edition.suffix, k.kind, k.properties, edition.options)
	}
	if edition.note == "" {
		edition.note = "first"
	}
	return strings.ReplaceAll(e.fill(program), "NOTE", edition.note) + edition.extra
}

func (e estate) stack(edition edition) *harness.Stack {
	return e.cluster.Stack(e.t, e.program(edition))
}

// live has the create index of each object that exists.
func (e estate) live() map[string]any {
	found := map[string]any{}
	for _, k := range e.kinds {
		var reply any
		if _, err := e.cluster.API.Raw().Query(e.fill(k.path), &reply, nil); err != nil {
			require.ErrorContains(e.t, err, "404")
		}
		if list, ok := reply.([]any); ok && len(list) > 0 {
			reply = list[0]
		}
		object, _ := reply.(map[string]any)
		if meta, _ := object["Meta"].(map[string]any); meta[e.name] != nil {
			found[k.name] = "set"
		} else if object["CreateIndex"] != nil && object["Stop"] != true {
			found[k.name] = object["CreateIndex"]
		}
	}
	return found
}

func (e estate) deploy() (*harness.Stack, map[string]any) {
	s := e.stack(edition{})
	s.Up()
	live := e.live()
	require.Len(e.t, live, len(e.kinds))
	return s, live
}

// records returns the objects of the estate that have a record of holders.
func (e estate) records() (objects []string) {
	all, _, err := e.cluster.API.Variables().PrefixList("pulumi-nomad/holders/", &api.QueryOptions{Namespace: "*"})
	require.NoError(e.t, err)
	for _, stub := range all {
		// Another test may have removed it since.
		items, _, _ := e.cluster.API.Variables().GetVariableItems(stub.Path, &api.QueryOptions{Namespace: stub.Namespace})
		if stub.Namespace == e.space || strings.Contains(items["object"], e.name) {
			objects = append(objects, items["object"])
		}
	}
	return objects
}

func count(result harness.Result, text string) int {
	return strings.Count(strings.Join(result.Messages, "\n"), text)
}

func flagAll(flag string, urns []string) (flags []string) {
	for _, urn := range urns {
		flags = append(flags, flag, urn)
	}
	return flags
}

func urnsOf(s *harness.Stack, suffix string) (urns []string) {
	for _, resource := range s.State() {
		urns = append(urns, resource.URN+suffix)
	}
	return urns
}
