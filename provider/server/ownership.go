package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// instanceKey holds, in a resource's state, a random mark that tells it from the resource it
// replaced, followed by its cluster's fingerprint. State from pulumi-nomad or an import has none.
const (
	instanceKey = "__instance"
	markLength  = 12
)

// ownership keeps a replacement or a rename from deleting the live object. Pulumi creates before it
// deletes, and when Nomad knows an object by its name both steps mean the same one. So every
// resource that the program creates or keeps claims its object, and a delete is skipped while
// another resource has a claim on it.
type ownership struct {
	rpc.ResourceProviderServer
	types   resourceTypes
	cluster Cluster
	ledger  *ledger

	// registered holds the URNs that the program has declared, with the object that each held before.
	registered sync.Map
}

// holding is a resource's hold on an object.
type holding struct {
	urn      string
	object   host.Object
	instance string
}

func newHolding(urn, id string, state *structpb.Struct) holding {
	text := func(name string) string { return revealedValue(state.GetFields()[name]).GetStringValue() }
	return holding{urn, host.Object{ID: id, Namespace: text("namespace"), Region: text("region")}, text(instanceKey)}
}

// takeHolding removes the instance mark from state, since the bridge does not know it.
func takeHolding(urn, id string, state *structpb.Struct) holding {
	h := newHolding(urn, id, state)
	delete(state.GetFields(), instanceKey)
	return h
}

func (h holding) store(_ string, state *structpb.Struct) {
	if h.instance != "" && state.GetFields() != nil {
		state.Fields[instanceKey] = structpb.NewStringValue(h.instance)
	}
}

func (s *ownership) claimOf(h holding) claim {
	address, region := s.cluster.Endpoint()
	t := s.types.of(h.urn)
	c := claim{
		Object:  digest(t.kind, h.object.Namespace, h.object.ID),
		URN:     h.urn,
		Address: address,
	}
	if !t.Federated {
		c.Region = cmp.Or(h.object.Region, region)
	}
	if parts := strings.Fields(h.instance); len(parts) > 0 {
		c.Mark, c.Fingerprint = parts[0], parts[1:]
	}
	return c
}

func (s *ownership) Check(ctx context.Context, req *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	s.registered.LoadOrStore(req.GetUrn(), (*host.Object)(nil))
	return s.ResourceProviderServer.Check(ctx, req)
}

func (s *ownership) Diff(ctx context.Context, req *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	h := takeHolding(req.GetUrn(), req.GetId(), req.GetOlds())
	// A refresh diffs resources that are on their way out too, but does not check them first.
	_, declared := s.registered.Load(h.urn)
	currentCall(ctx).holder = holder{s, h, declared}
	resp, err := s.ResourceProviderServer.Diff(ctx, req)
	if err != nil || !declared {
		return resp, err
	}
	s.registered.Store(h.urn, &h.object)
	if len(resp.GetReplaces()) > 0 {
		return resp, nil
	}
	return resp, s.ledger.add(s.claimOf(h))
}

func (s *ownership) Create(ctx context.Context, req *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	held, _ := s.registered.Load(req.GetUrn())
	currentCall(ctx).replacing, _ = held.(*host.Object)
	mark := rand.Text()[:markLength]
	currentCall(ctx).holder = holder{s, holding{urn: req.GetUrn(), instance: mark}, !req.GetPreview()}
	resp, err := s.ResourceProviderServer.Create(ctx, req)
	if req.GetPreview() {
		return resp, err
	}
	var unclaimed error
	err = editState(resp.GetId(), resp.GetProperties(), err, func(id string, state *structpb.Struct) {
		h := newHolding(req.GetUrn(), id, state)
		fingerprint := s.cluster.Fingerprint(ctx, h.object.Region, s.types.of(h.urn).Federated)
		h.instance = strings.Join(append([]string{mark}, fingerprint...), " ")
		h.store(id, state)
		unclaimed = s.ledger.add(s.claimOf(h))
	})
	if err == nil && unclaimed != nil {
		return nil, failHalfway(unclaimed, resp.GetId(), resp.GetProperties())
	}
	return resp, err
}

func (s *ownership) Read(ctx context.Context, req *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	h := takeHolding(req.GetUrn(), req.GetId(), req.GetProperties())
	resp, err := s.ResourceProviderServer.Read(ctx, req)
	h.store(resp.GetId(), resp.GetProperties())
	return resp, err
}

func (s *ownership) Update(ctx context.Context, req *rpc.UpdateRequest) (*rpc.UpdateResponse, error) {
	h := takeHolding(req.GetUrn(), req.GetId(), req.GetOlds())
	currentCall(ctx).holder = holder{s, h, !req.GetPreview()}
	resp, err := s.ResourceProviderServer.Update(ctx, req)
	return resp, editState(req.GetId(), resp.GetProperties(), err, h.store)
}

func (s *ownership) Delete(ctx context.Context, req *rpc.DeleteRequest) (*emptypb.Empty, error) {
	h := takeHolding(req.GetUrn(), req.GetId(), req.GetProperties())
	currentCall(ctx).holder = holder{s, h, false}
	if s.types.of(h.urn).HoldsParts {
		return s.ResourceProviderServer.Delete(ctx, req)
	}
	own := s.claimOf(h)
	others, err := s.ledger.withdraw(own)
	if err != nil {
		return nil, err
	}
	for _, other := range others {
		if s.sameCluster(ctx, own, other) {
			currentCall(ctx).Info(fmt.Sprintf("%q stays in Nomad: the resource %q now manages it",
				req.GetId(), resource.URN(other.URN).Name()))
			return &emptypb.Empty{}, nil
		}
	}
	return s.ResourceProviderServer.Delete(ctx, req)
}

func (s *ownership) sameCluster(ctx context.Context, own, other claim) bool {
	if own.Address == other.Address && own.Region == other.Region {
		return true
	}
	// A resource without a mark was not created here, so it has taken nothing over.
	if other.Mark == "" {
		return false
	}
	live := s.cluster.Fingerprint(ctx, own.Region, s.types.of(own.URN).Federated)
	// In doubt, keep the object.
	return len(live) == 0 || len(other.Fingerprint) == 0 ||
		slices.ContainsFunc(live, func(key string) bool { return slices.Contains(other.Fingerprint, key) })
}

func (s *ownership) Cancel(ctx context.Context, req *emptypb.Empty) (*emptypb.Empty, error) {
	s.ledger.close()
	return s.ResourceProviderServer.Cancel(ctx, req)
}
