package pack

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/puluminomad/pulumi-nomad/internal/bounded"
	"github.com/puluminomad/pulumi-nomad/provider/pack/gitsource"
	"github.com/puluminomad/pulumi-nomad/provider/pack/render"
	"github.com/puluminomad/pulumi-nomad/provider/pack/worker"
	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// rendered is a pack's text, and where the pack came from.
type rendered struct {
	*render.Result
	commit string
	secret bool
}

// evaluate fetches a pack if need be, renders it, and shows the warnings.
func evaluate(ctx context.Context, pool *bounded.Pool, in *inputs, toDeploy bool) (*rendered, error) {
	request, pack := in.request, &rendered{secret: in.secret}
	deployment := render.Deployment{Name: in.deploymentName}
	request.Dir = in.path
	if in.source != "" {
		address, err := gitsource.Parse(in.source, in.ref)
		if err != nil {
			return nil, err
		}
		checkout, err := fetch(ctx, address)
		if err != nil {
			return nil, err
		}
		request.Dir, pack.commit = checkout.Dir, checkout.Commit
		deployment.Registry, deployment.Ref = registryName(address), address.Ref
	}
	if toDeploy {
		request.Deployment = &deployment
	}
	var err error
	if pack.Result, err = worker.Render(ctx, pool, request); err != nil {
		return nil, err
	}
	for _, warning := range pack.Warnings {
		host.From(ctx).Warn(warning)
	}
	return pack, nil
}

func fetch(ctx context.Context, address gitsource.Address) (gitsource.Checkout, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return gitsource.Checkout{}, fmt.Errorf("there is no folder to cache packs in: %w", err)
	}
	checkout, err := gitsource.Fetch(ctx, filepath.Join(cache, "pulumi-nomad", "packs"), address)
	if checkout.Warning != "" {
		host.From(ctx).Warn(checkout.Warning)
	}
	return checkout, err
}

// registryName stands for the name that a user of nomad-pack gives a registry when adding it.
func registryName(address gitsource.Address) string {
	if name := address.RepositoryName(); name != "nomad-pack-community-registry" {
		return name
	}
	return "default"
}

// text returns something that a template wrote, with the mark that it needs.
func (r *rendered) text(value any) resource.PropertyValue {
	if r.secret {
		return resource.MakeSecret(resource.NewPropertyValue(value))
	}
	return resource.NewPropertyValue(value)
}

// outputs returns those that getPack and Pack have in common.
func (r *rendered) outputs() resource.PropertyMap {
	outputs := resource.NewPropertyMapFromMap(map[string]any{"name": r.Name, "version": r.Version, "commit": r.commit})
	if outputs["message"] = r.text(r.Message); r.MessageUnknown {
		outputs["message"] = unknown()
	}
	return outputs
}

func unknown() resource.PropertyValue { return resource.MakeComputed(resource.NewProperty("")) }

func getPack(ctx context.Context, pool *bounded.Pool, arguments resource.PropertyMap) (resource.PropertyMap, error) {
	in, err := readInputs(arguments)
	if err != nil {
		return nil, err
	}
	pack, err := evaluate(ctx, pool, in, false)
	if err != nil {
		return nil, err
	}
	results := pack.outputs()
	results["jobs"], results["auxiliary"] = pack.text(pack.Jobs), pack.text(pack.Auxiliary)
	return results, nil
}
