package checks

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
)

// fakeCluster knows nothing but what a test gives it.
type fakeCluster struct {
	nodes       []*api.Node
	lacksConsul bool
	missing     []string
	policies    []*api.ACLPolicy
	nodeReads   int
}

func (c *fakeCluster) Nodes() (stubs []*api.NodeListStub) {
	for _, n := range c.nodes {
		stubs = append(stubs, &api.NodeListStub{
			ID: n.ID, Datacenter: n.Datacenter, NodePool: n.NodePool, NodeClass: n.NodeClass, Status: n.Status,
			SchedulingEligibility: n.SchedulingEligibility, Drivers: n.Drivers, Version: n.Attributes["nomad.version"],
		})
	}
	return stubs
}

func (c *fakeCluster) Node(id string) *api.Node {
	c.nodeReads++
	return c.nodes[slices.IndexFunc(c.nodes, func(n *api.Node) bool { return n.ID == id })]
}

func (c *fakeCluster) LacksConsul() bool { return c.lacksConsul }

func (c *fakeCluster) LacksVariable(namespace, path string) bool {
	return slices.Contains(c.missing, path+"@"+namespace)
}

func (c *fakeCluster) Policies(string, string) ([]*api.ACLPolicy, bool) {
	return c.policies, c.policies != nil
}

// sample is a job with one Docker task. Each field is the inside of a YAML map, with the names of Nomad's API.
type sample struct{ job, group, task, config string }

func (s sample) request(t *testing.T, cluster *fakeCluster) Request {
	t.Helper()
	read := func(defaults, given string) map[string]any {
		var fields, more map[string]any
		require.NoError(t, yaml.Unmarshal([]byte("{"+defaults+"}"), &fields))
		require.NoError(t, yaml.Unmarshal([]byte("{"+given+"}"), &more), given)
		for name, v := range more {
			fields[name] = v
		}
		return fields
	}
	task := read("Name: t, Driver: docker", s.task)
	if task["Config"] == nil {
		task["Config"] = read("image: redis", s.config)
	}
	group := read("Name: g, Networks: [{DynamicPorts: [{Label: http}, {Label: my-db}]}]", s.group)
	others, _ := group["Tasks"].([]any)
	group["Tasks"] = append(others, task)
	job := read("ID: j", s.job)
	job["TaskGroups"] = []any{group, nil}
	text, err := json.Marshal(job)
	require.NoError(t, err)
	request := Request{Job: new(api.Job), Namespace: "default", Cluster: cluster}
	require.NoError(t, json.Unmarshal(text, request.Job))
	return request
}

// expect requires of each sample one finding that holds the text, or none if the text is empty.
func expect(t *testing.T, cluster *fakeCluster, samples map[sample]string) {
	t.Helper()
	for s, want := range samples {
		findings := Run(s.request(t, cluster))
		if want == "" {
			assert.Empty(t, findings, "%+v", s)
		} else if assert.Len(t, findings, 1, "%+v", s) {
			assert.Contains(t, findings[0].String(), want, "%+v", s)
		}
	}
}

func withTemplate(data, more string) string {
	text, _ := json.Marshal(data)
	return "Templates: [{DestPath: local/out, EmbeddedTmpl: " + string(text) + ", " + more + "}]"
}

func TestAFindingHasThePlaceTheCauseAndTheWayOut(t *testing.T) {
	request := sample{task: "Config: {imgae: redis}"}.request(t, new(fakeCluster))
	findings := Run(request)
	require.Len(t, findings, 1)
	assert.Equal(t, `group "g" task "t" config.imgae: the docker driver has no such key. Did you mean "image"? [config-key]`, findings[0].String())

	request.Skip = []string{"config-key"}
	assert.Equal(t, []Finding{}, Run(request))
}

func TestFindingsQuoteNothingThatMayBeSecret(t *testing.T) {
	cluster := &fakeCluster{lacksConsul: true, missing: []string{"hunter2@hunter2"}, policies: []*api.ACLPolicy{}, nodes: []*api.Node{dockerNode("a")}}
	request := sample{
		group:  "Services: [{Name: hunter2}], Networks: [{DynamicPorts: [{Label: hunter22}]}]",
		config: `image: "Hunter2 ", ports: [hunter2], volumes: ["/hunter2:/a"], args: ["${hunter2}", "${hunter2:-a}", "${NOMAD_PORT_hunter2}"]`,
		task: `Templates: [{DestPath: hunter2, EmbeddedTmpl: '{{ hunter2 }}{{ template "hunter2" }}{{ nomadVar "hunter2@hunter2" }}'},
			{EmbeddedTmpl: "{{ $hunter2 }}"}, {EmbeddedTmpl: "{{ 2hunter2 }}"}, {EmbeddedTmpl: "hunter2!=a", Envvars: false}]`,
	}.request(t, cluster)
	plain := Run(request)
	request.MayShow = func(string) bool { return false }
	findings := Run(request)
	assert.Len(t, findings, len(plain))
	assert.Len(t, findings, 13)
	for _, finding := range findings {
		assert.NotContains(t, strings.ToLower(finding.String()), "hunter")
	}
}

func TestAJobFullOfMistakesPrintsABoundedNumber(t *testing.T) {
	request := sample{}.request(t, new(fakeCluster))
	for i := range 3 * maxFindings {
		request.Job.TaskGroups[0].Tasks[0].Config["x"+strings.Repeat("y", i)] = strings.Repeat("${(", 1+maxInterpolatedText)
	}
	assert.Len(t, Run(request), maxFindings)
}
