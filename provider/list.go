package provider

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/puluminomad/pulumi-nomad/provider/server"
	"github.com/puluminomad/pulumi-nomad/upstream"
)

// ListInputs returns, by token, the resources that can be listed, with the descriptions of what a query may hold.
func ListInputs() map[string]map[string]string {
	inventory, inputs := upstream.NewInventory(upstream.Connection{}), map[string]map[string]string{}
	for token, name := range terraformNames(Info("")) {
		if inventory.Lists(name) {
			inputs[token] = queryInputs(inventory, name)
		}
	}
	return inputs
}

func queryInputs(inventory upstream.Inventory, name string) map[string]string {
	inputs := map[string]string{"prefix": "Lists only the objects whose name starts with this."}
	if inventory.Namespaced(name) {
		inputs["namespace"] = "The namespace to list: all of them when unset."
	}
	return inputs
}

// TypeNames returns the last part of each resource's token, such as AclRole, by its Terraform name.
func TypeNames() map[string]string {
	names := map[string]string{}
	for name, info := range Info("").Resources {
		names[name] = info.Tok.Name().String()
	}
	return names
}

// TerraformNames returns the Terraform name of each resource, by its token.
func TerraformNames() map[string]string { return terraformNames(Info("")) }

func terraformNames(mapping tfbridge.ProviderInfo) map[string]string {
	names := map[string]string{}
	for name, info := range mapping.Resources {
		names[info.Tok.String()] = strings.TrimSuffix(name, tfbridge.RenamedEntitySuffix)
	}
	return names
}

// lister serves List, which the bridge has only for providers of Terraform's newer framework.
type lister struct {
	rpc.ResourceProviderServer
	mapping   tfbridge.ProviderInfo
	terraform *schema.Provider
}

func listing(mapping tfbridge.ProviderInfo, terraform *schema.Provider) server.Extension {
	return func(next rpc.ResourceProviderServer, _ *provider.HostClient) rpc.ResourceProviderServer {
		return lister{next, mapping, terraform}
	}
}

func (l lister) List(req *rpc.ListRequest, stream grpc.ServerStreamingServer[rpc.ListResponse]) error {
	if l.terraform.Meta() == nil {
		return status.Error(codes.FailedPrecondition, "the provider is not configured")
	}
	inventory, name := upstream.NewInventory(upstream.ConnectionOf(l.terraform)), terraformNames(l.mapping)[req.GetToken()]
	if !inventory.Lists(name) {
		return status.Errorf(codes.Unimplemented, "%s cannot be listed", req.GetToken())
	}
	query, err := plugin.UnmarshalProperties(req.GetQuery(), plugin.MarshalOptions{KeepUnknowns: true, SkipNulls: true})
	if err != nil {
		return err
	}
	if query.ContainsUnknowns() {
		return stream.Send(&rpc.ListResponse{Response: &rpc.ListResponse_Computed_{Computed: &rpc.ListResponse_Computed{}}})
	}
	filter, err := readQuery(query, queryInputs(inventory, name))
	if err != nil {
		return err
	}
	all, err := inventory.List(stream.Context(), name, filter)
	if err != nil {
		return fmt.Errorf("cannot list %s: %w", req.GetToken(), err)
	}
	objects, next, err := page(slices.DeleteFunc(all, func(object upstream.Listed) bool { return object.Unfit != "" }), req)
	if err != nil {
		return err
	}
	for _, object := range objects {
		result := &rpc.ListResponse_Result{Id: object.ID, Name: object.Name}
		if err := stream.Send(&rpc.ListResponse{Response: &rpc.ListResponse_Result_{Result: result}}); err != nil {
			return err
		}
	}
	if next == "" {
		return nil
	}
	more := &rpc.ListResponse_Continuation{ContinuationToken: next}
	return stream.Send(&rpc.ListResponse{Response: &rpc.ListResponse_Continuation_{Continuation: more}})
}

func readQuery(query resource.PropertyMap, known map[string]string) (upstream.Filter, error) {
	for _, key := range query.StableKeys() {
		if known[string(key)] == "" || !query[key].IsString() {
			return upstream.Filter{}, status.Errorf(codes.InvalidArgument, "the query cannot hold this %q: it takes only the strings %s",
				key, strings.Join(slices.Sorted(maps.Keys(known)), " and "))
		}
	}
	return upstream.Filter{Namespace: knownText(query["namespace"]), Prefix: knownText(query["prefix"])}, nil
}

// page cuts the part that a request asks for out of a list that is sorted by ID. A continuation token
// holds how many more objects the limit allows and the next ID, so it stays good while objects come and go.
func page(objects []upstream.Listed, req *rpc.ListRequest) (part []upstream.Listed, next string, err error) {
	allowed := int64(math.MaxInt64)
	if token := req.GetContinuationToken(); token != "" {
		count, firstID, _ := strings.Cut(token, ":")
		if allowed, err = strconv.ParseInt(count, 10, 64); err != nil || allowed < 1 {
			return nil, "", status.Error(codes.InvalidArgument, "the continuation token is not one that List has given")
		}
		objects = slices.DeleteFunc(objects, func(object upstream.Listed) bool { return object.ID < firstID })
	}
	if req.GetLimit() > 0 {
		allowed = min(allowed, req.GetLimit())
	}
	objects = objects[:min(allowed, int64(len(objects)))]
	if size := req.GetPageSize(); size > 0 && size < int64(len(objects)) {
		return objects[:size], fmt.Sprintf("%d:%s", allowed-size, objects[size].ID), nil
	}
	return objects, "", nil
}
