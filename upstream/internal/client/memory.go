package client

import (
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/internal/bounded"
)

// Memory is what the calls of one configured provider share. It lasts for one command.
type Memory struct {
	version Once[*version.Version]
	regions Once[[]string]

	// AgentInGlobal tells whether the agent that is called is in the region "global".
	AgentInGlobal Once[bool]
	// AgentRegion is the region of the agent that is called, or empty if that cannot be told.
	AgentRegion Once[string]
	// SigningKeys has the IDs of each region's public keys.
	SigningKeys Keyed[string, Once[[]string]]
	// JobHasField tells, by a field's name, whether the cluster's jobs have it.
	JobHasField Keyed[string, Once[bool]]
	// ParsedJobs has the cluster's parses, by a digest of what was parsed and for whom.
	ParsedJobs Keyed[string, Once[json.RawMessage]]
	// Evaluators are the child processes that evaluate job files.
	Evaluators bounded.Pool

	// EarlierACLObjects has, by its endpoint, a list from before the command's first create of that kind.
	EarlierACLObjects Keyed[string, Once[[]map[string]json.RawMessage]]
	// EarlierBindingRules has the rules of that list in full, by their IDs.
	EarlierBindingRules Keyed[string, Once[api.ACLBindingRule]]
	// DeniedFolders are those in which the token has been refused a variable.
	DeniedFolders Keyed[VariableFolder, atomic.Bool]

	// CheckFacts has what the checks of jobs have read, by keys of package facts.
	CheckFacts Keyed[any, Once[any]]

	// NodeMetaWrites makes the writes to a node's metadata take turns, by the node's ID.
	NodeMetaWrites Keyed[string, sync.Mutex]
	// HostVolumeCreates makes the creates of host volumes of one name take turns.
	HostVolumeCreates Keyed[string, Once[*Namesakes]]
}

// VariableFolder is the variables of a namespace whose paths start alike.
type VariableFolder struct{ Namespace, Prefix string }

// Namesakes are the host volumes of one name, at most one a node.
type Namesakes struct {
	// Turn is full while a create is at work.
	Turn chan struct{}
	// Taken has the IDs of the volumes that creates have made or taken.
	Taken []string
}

// Memory returns what the client's calls share.
func (c *Client) Memory() *Memory { return &c.memory }

// Once holds a value that is looked for until it is found. Its zero value is ready.
type Once[T any] struct {
	mu    sync.Mutex
	found bool
	value T
}

// Get returns the first value that find gave without an error. Callers wait for each other.
func (o *Once[T]) Get(find func() (T, error)) (T, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.found {
		return o.value, nil
	}
	value, err := find()
	if err == nil {
		o.value, o.found = value, true
	}
	return value, err
}

// Keyed has one V for each key. Its zero value is ready.
type Keyed[K comparable, V any] struct{ entries sync.Map }

// At returns the key's value, which starts as the zero value.
func (k *Keyed[K, V]) At(key K) *V {
	entry, _ := k.entries.LoadOrStore(key, new(V))
	return entry.(*V)
}
