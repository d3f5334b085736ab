package checks

import "github.com/hashicorp/nomad/api"

// Cluster answers the questions of the rules. What the token may not read is not known, and is not judged.
type Cluster interface {
	// Nodes returns nothing if they are not known.
	Nodes() []*api.NodeListStub
	// Node returns a node with its attributes and metadata, or nil.
	Node(id string) *api.Node
	// LacksConsul is true if the cluster has nodes, and none has found a Consul.
	LacksConsul() bool
	// LacksVariable is true if a variable does not exist, and the update will not make it.
	LacksVariable(namespace, path string) bool
	// Policies returns the ACL policies that are tied to a job or to a part of it. They are not known if ACLs
	// are off, or if the update changes one.
	Policies(namespace, jobID string) (policies []*api.ACLPolicy, known bool)
}
