package checks

import (
	"fmt"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
)

func dockerNode(id string, allowed ...string) *api.Node {
	docker := &api.DriverInfo{Detected: true, Attributes: map[string]string{}}
	for _, feature := range allowed {
		docker.Attributes["driver.docker."+feature+".enabled"] = "true"
	}
	return &api.Node{
		ID: id, Datacenter: id, NodeClass: id, NodePool: api.NodePoolDefault, Meta: map[string]string{"roles": id + ", any"},
		Status: api.NodeStatusReady, SchedulingEligibility: api.NodeSchedulingEligible,
		Attributes: map[string]string{"nomad.version": "1.9.7+ent"}, Drivers: map[string]*api.DriverInfo{"docker": docker},
	}
}

func TestWhatNeedsTheNodesConsent(t *testing.T) {
	samples := map[sample]string{
		{config: "privileged: 'true'"}:                                              "allow_privileged",
		{config: "volumes: ['/srv:/srv:ro']"}:                                       `the host's path "/srv"`,
		{config: "volumes: ['../../other:/a']"}:                                     `"../../other"`,
		{config: "volumes: ['${NOMAD_ALLOC_DIR}/a:/a']"}:                            "config.volumes: ",
		{config: "mount: [{type: bind, source: /srv, target: /t}]"}:                 "config.mount: ",
		{config: "mounts: [{type: tmpfs, target: /t}, {source: data, target: /t}]"}: "config.mounts[1]: ",
		{config: "volume_driver: nfs"}:                                              "volume driver",
		{config: "privileged: false, mount: [{type: bind, source: a, target: /t}]"}: "",
		{config: "volumes: ['local:/a', '../alloc/a:/b', '..:/c']"}:                 "",
		{config: "volumes: ['/data/${NOMAD_ALLOC_ID}:/a', 'C:\\a:C:b']"}:            "",
	}
	expect(t, &fakeCluster{nodes: []*api.Node{dockerNode("a")}}, samples)
	for s := range samples {
		samples[s] = ""
	}
	expect(t, &fakeCluster{nodes: []*api.Node{dockerNode("a"), dockerNode("b", "privileged", "volumes")}}, samples)
	expect(t, new(fakeCluster), samples)
}

func TestOnlyTheNodesThatCouldRunATaskCount(t *testing.T) {
	drained, pooled := dockerNode("drained", "privileged"), dockerNode("pooled", "privileged")
	drained.SchedulingEligibility, pooled.NodePool = api.NodeSchedulingIneligible, "other"
	cluster := &fakeCluster{nodes: []*api.Node{dockerNode("strict"), dockerNode("lax", "privileged"), drained, pooled}}
	const alarm = "no node that could run the task"
	constraint := func(left, operand, right string) string {
		return fmt.Sprintf("Constraints: [{LTarget: %q, Operand: %q, RTarget: %q}]", left, operand, right)
	}
	samples := map[sample]string{}
	for job, want := range map[string]string{
		"Datacenters: [str*, drained, pooled]":                  alarm,
		"Datacenters: [strict, pooled], NodePool: all":          "",
		"Datacenters: [nowhere]":                                "",
		constraint("${node.class}", "=", "strict"):              alarm,
		constraint("${node.class}", "!=", "strict"):             "",
		constraint("${node.class}", "=", "not started yet"):     "",
		constraint("${node.datacenter}", "regexp", "^s"):        alarm,
		constraint("${meta.roles}", "set_contains", "strict"):   alarm,
		constraint("${meta.roles}", "set_contains_any", "any"):  "",
		constraint("${meta.absent}", "is_set", ""):              "",
		constraint("${attr.nomad.version}", "version", "< 1.0"): "",
	} {
		samples[sample{job: job, config: "privileged: true"}] = want
	}
	expect(t, cluster, samples)

	large := new(fakeCluster)
	for i := range 10 * maxNodeReads {
		large.nodes = append(large.nodes, dockerNode(fmt.Sprint(i)))
	}
	expect(t, large, map[sample]string{{job: constraint("${meta.absent}", "is_set", ""), config: "privileged: true"}: ""})
	assert.Equal(t, maxNodeReads, large.nodeReads)
}

func TestAKeyThatIsNewerThanTheNodes(t *testing.T) {
	cluster := &fakeCluster{nodes: []*api.Node{dockerNode("a"), dockerNode("b")}}
	expect(t, cluster, map[sample]string{{config: "cgroupns: host"}: "came with Nomad 1.10"})
	cluster.nodes[1].Attributes["nomad.version"] = "1.10.0-beta.1"
	expect(t, cluster, map[sample]string{{config: "cgroupns: host"}: ""})
}

func TestServicesOnAClusterWithNoConsul(t *testing.T) {
	expect(t, &fakeCluster{lacksConsul: true}, map[sample]string{
		{group: "Services: [{Name: web}]"}:                         `group "g" service "web": `,
		{task: "Services: [{Provider: consul}]"}:                   `provider = "nomad"`,
		{group: "Services: [{Connect: {}}]"}:                       "Connect needs Consul",
		{group: "Services: [{Provider: nomad}]"}:                   "",
		{group: "Services: [{Name: web}], Consul: {Cluster: own}"}: "",
	})
	expect(t, new(fakeCluster), map[sample]string{{group: "Services: [{Name: web}]"}: ""})
}
