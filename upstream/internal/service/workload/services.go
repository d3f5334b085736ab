package workload

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

type services struct {
	Namespace string           `tf:"namespace"`
	Services  []serviceSummary `tf:"services"`
}

type serviceSummary struct {
	Name      string   `tf:"name"`
	Namespace string   `tf:"namespace"`
	Tags      []string `tf:"tags"`
}

func serviceList() *schema.Resource {
	return crud.Query[services]{
		Kind:        "the services",
		Description: "Lists the services in Nomad's own service discovery. Those registered in Consul are not among them.",
		Schema: attr.Schema{
			"namespace": namespaceArgument(),
			"services": attr.Blocks("The services, sorted by namespace and name.", attr.Results(attr.Schema{
				"name":      attr.String("The service's name."),
				"namespace": attr.String("The service's namespace."),
				"tags":      attr.StringList("The tags of all its instances, sorted."),
			}), attr.Computed),
		},
		Read: func(ctx context.Context, c *client.Client, result services) (_ services, err error) {
			result.Services, err = listServices(ctx, c, result.Namespace)
			return result, err
		},
	}.Build()
}

func listServices(ctx context.Context, c *client.Client, namespace string) (all []serviceSummary, err error) {
	groups, err := client.List[api.ServiceRegistrationListStub](ctx, c, "/v1/services", client.Namespace(namespace))
	for _, group := range groups {
		for _, s := range group.Services {
			all = append(all, serviceSummary{s.ServiceName, group.Namespace, slices.Sorted(slices.Values(s.Tags))})
		}
	}
	slices.SortFunc(all, func(a, b serviceSummary) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return all, err
}

type service struct {
	Name        string     `tf:"name"`
	ServiceName string     `tf:"service_name"`
	Choose      string     `tf:"choose"`
	Namespace   string     `tf:"namespace"`
	Filter      string     `tf:"filter"`
	Instances   []instance `tf:"instances"`
}

// instance has Nomad's field names, so that replies decode into it.
type instance struct {
	ID         string   `tf:"id"`
	Namespace  string   `tf:"namespace"`
	Address    string   `tf:"address"`
	Port       int      `tf:"port"`
	Tags       []string `tf:"tags"`
	Datacenter string   `tf:"datacenter"`
	NodeID     string   `tf:"node_id"`
	JobID      string   `tf:"job_id"`
	AllocID    string   `tf:"alloc_id"`
	// AllocationID repeats AllocID.
	AllocationID string `tf:"allocation_id"`
}

func serviceLookup() *schema.Resource {
	return crud.Query[service]{
		Kind:        "the service",
		Description: "Finds the addresses of a service in Nomad's own service discovery.",
		Schema: attr.Schema{
			"name":         attr.String("The service's name. Set this or `serviceName`.", attr.OptionalComputed),
			"service_name": attr.String("The same as `name`, under the name that HashiCorp's provider gives it.", attr.OptionalComputed),
			"choose": attr.String("Picks some instances, as `<count>|<key>`. The same key picks the same ones for as long as they run.",
				attr.Check(checkChoose)),
			"namespace": namespaceArgument(),
			"filter":    attr.String("A Nomad filter expression, such as `Tags contains \"primary\"`."),
			"instances": attr.Blocks("The instances, sorted by namespace and ID. It is empty when none runs.", attr.Results(attr.Schema{
				"id":            attr.String("The registration's ID."),
				"namespace":     attr.String("The instance's namespace."),
				"address":       attr.String("The address that it listens on."),
				"port":          attr.Int("The port that it listens on."),
				"tags":          attr.StringList("Its tags."),
				"datacenter":    attr.String("The datacenter of its node."),
				"node_id":       attr.String("The ID of its node."),
				"job_id":        attr.String("The ID of its job."),
				"allocation_id": attr.String("The ID of its allocation."),
				"alloc_id":      attr.String("The same as `allocationId`."),
			}), attr.Computed),
		},
		Read: readService,
	}.Build()
}

var chooseForm = regexp.MustCompile(`^(\d+\|.+)?$`)

func checkChoose(text string) error {
	if !chooseForm.MatchString(text) {
		return errors.New("write it as a count and a key with a bar between them, such as 2|web")
	}
	return nil
}

func readService(ctx context.Context, c *client.Client, result service) (service, error) {
	name := cmp.Or(result.Name, result.ServiceName)
	if name == "" || name != cmp.Or(result.ServiceName, name) {
		return result, errors.New("set one of name and serviceName")
	}
	result.Name, result.ServiceName = name, name
	namespaces, err := namespacesOf(ctx, c, result)
	if err != nil {
		return result, err
	}
	for _, namespace := range namespaces {
		found, err := result.instancesIn(ctx, c, namespace)
		if err != nil {
			return result, err
		}
		slices.SortFunc(found, func(a, b instance) int { return cmp.Compare(a.ID, b.ID) })
		for _, one := range found {
			one.AllocationID = one.AllocID
			result.Instances = append(result.Instances, one)
		}
	}
	return result, nil
}

func (s service) instancesIn(ctx context.Context, c *client.Client, namespace string) (found []instance, err error) {
	path := client.Path("/v1/service", s.Name)
	options := []client.Option{client.Namespace(namespace), client.Param("filter", s.Filter)}
	if s.Choose == "" {
		return client.List[instance](ctx, c, path, options...)
	}
	// Not in pages, as Nomad would choose from each.
	err = c.Get(ctx, path, &found, append(options, client.Param("choose", s.Choose))...)
	return found, err
}

// namespacesOf expands the wildcard, which Nomad does not take for a single service.
func namespacesOf(ctx context.Context, c *client.Client, args service) (namespaces []string, err error) {
	if cmp.Or(args.Namespace, c.Settings().Namespace) != api.AllNamespacesNamespace {
		return []string{args.Namespace}, nil
	}
	all, err := listServices(ctx, c, api.AllNamespacesNamespace)
	for _, s := range all {
		if s.Name == args.Name {
			namespaces = append(namespaces, s.Namespace)
		}
	}
	return namespaces, err
}
