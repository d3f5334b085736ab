// Package enterprise tests what only Nomad Enterprise or Nomad 2 has. Those endpoints are faked on nomad/api's
// types; every other request goes to a real Nomad Community.
package enterprise

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"reflect"
	"sync"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

var community = harness.Shared(sandbox.AgentConfig{Role: sandbox.Server})

// fake serves one kind of object, and refuses a field that its type lacks.
type fake[T any] struct {
	kind string
	name func(*T) string
	// accept may refuse or complete an object, as the server would.
	accept func(*T) error
	// keep may refuse to delete one.
	keep func(*T) error

	mu      sync.Mutex
	objects map[string]*T
	// index counts the writes, as Raft does.
	index uint64
}

func (f *fake[T]) serve(w http.ResponseWriter, r *http.Request, _ http.Handler) {
	f.mu.Lock()
	defer f.mu.Unlock()
	name := filepath.Base(r.URL.Path)
	switch {
	case r.Method == http.MethodPut:
		if err := f.store(r.Body); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("X-Nomad-Index", fmt.Sprint(f.index))
	case f.objects[name] == nil:
		http.Error(w, f.kind+" not found", http.StatusNotFound)
	case r.Method == http.MethodDelete && f.keep != nil && f.keep(f.objects[name]) != nil:
		http.Error(w, f.keep(f.objects[name]).Error(), http.StatusInternalServerError)
	case r.Method == http.MethodDelete:
		delete(f.objects, name)
	default:
		_ = json.NewEncoder(w).Encode(f.objects[name])
	}
}

func (f *fake[T]) store(body io.Reader) error {
	object, decoder := new(T), json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(object)
	if err == nil && f.accept != nil {
		err = f.accept(object)
	}
	if err != nil {
		return err
	}
	f.index++
	created := f.index
	if before := f.objects[f.name(object)]; before != nil {
		created = field(before, "CreateIndex").Uint()
	}
	field(object, "CreateIndex").SetUint(created)
	field(object, "ModifyIndex").SetUint(f.index)
	f.objects[f.name(object)] = object
	return nil
}

func field(object any, name string) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByName(name)
}

func serve[T any](proxy *harness.Proxy, path, kind string, name func(*T) string, accept func(*T) error) *fake[T] {
	f := &fake[T]{kind: kind, name: name, accept: accept, objects: map[string]*T{}}
	proxy.Inject(" /v1/"+path, harness.Always, f.serve)
	return f
}

// enterprise returns a cluster with an Enterprise's endpoints, which apply editQuota to each quota.
func enterprise(t *testing.T, editQuota func(*api.QuotaResources)) *harness.Cluster {
	behind := community(t)
	proxy := behind.Proxy(t)
	serve(proxy, "quota", "Quota", func(q *api.QuotaSpec) string { return q.Name }, func(q *api.QuotaSpec) error {
		for _, limit := range q.Limits {
			if limit.Region == "" || limit.RegionLimit == nil {
				return errors.New("a limit needs a region and a region limit")
			}
			limit.Hash = []byte(limit.Region)
			limit.RegionLimit.Storage = cmp.Or(limit.RegionLimit.Storage, &api.QuotaStorageResources{})
			editQuota(limit.RegionLimit)
		}
		return nil
	})
	serve(proxy, "sentinel/policy", "Sentinel policy", func(p *api.SentinelPolicy) string { return p.Name }, nil)
	serve(proxy, "node/pool", "node pool", func(p *api.NodePool) string { return p.Name }, nil)
	serve(proxy, "namespace", "Namespace", func(n *api.Namespace) string { return n.Name }, func(n *api.Namespace) error {
		n.NodePoolConfiguration = cmp.Or(n.NodePoolConfiguration, &api.NamespaceNodePoolConfiguration{})
		n.NodePoolConfiguration.Default = cmp.Or(n.NodePoolConfiguration.Default, "default")
		n.VaultConfiguration = cmp.Or(n.VaultConfiguration, &api.NamespaceVaultConfiguration{})
		n.VaultConfiguration.Default = cmp.Or(n.VaultConfiguration.Default, "default")
		n.ConsulConfiguration = cmp.Or(n.ConsulConfiguration, &api.NamespaceConsulConfiguration{})
		n.ConsulConfiguration.Default = cmp.Or(n.ConsulConfiguration.Default, "default")
		return nil
	}).keep = func(n *api.Namespace) error {
		switch {
		case n.Quota != "":
			return fmt.Errorf("namespace %q has quotas associated with it: [%s]", n.Name, n.Quota)
		case n.Meta["jobs"] != "":
			return fmt.Errorf("namespace %q has non-terminal jobs in regions: [global]", n.Name)
		}
		return nil
	}
	return through(t, behind, proxy)
}

// through returns a cluster as it is seen through a proxy.
func through(t *testing.T, behind *harness.Cluster, proxy *harness.Proxy) *harness.Cluster {
	client, err := api.NewClient(&api.Config{Address: proxy.Address, SecretID: behind.Token})
	require.NoError(t, err)
	return &harness.Cluster{Agent: &sandbox.Agent{Address: proxy.Address, Token: behind.Token, API: client}}
}

func asSent(*api.QuotaResources) {}
