package pack

import (
	"context"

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
	origin
	secret, secretRef bool
}

// evaluator holds what the packs of one command share.
type evaluator struct {
	pool bounded.Pool
	git  gitsource.Cache
}

// evaluate fetches a pack if need be, renders it, and shows the warnings. deployed is where the
// pack came from at the last update.
func (e *evaluator) evaluate(ctx context.Context, in *inputs, toDeploy bool, deployed origin) (*rendered, error) {
	request, pack := in.request, &rendered{secret: in.secret, secretRef: in.secretRef}
	deployment := in.deployment
	request.Dir = in.path
	if in.source != "" {
		address, err := gitsource.Parse(in.source, in.ref)
		if err != nil {
			return nil, err
		}
		checkout, err := e.git.Fetch(ctx, address, deployed.commitOf(address))
		if err != nil {
			return nil, err
		}
		if checkout.Warning != "" {
			host.From(ctx).Warn(checkout.Warning)
		}
		request.Dir, pack.origin = checkout.Dir, origin{address.Digest(), checkout.Commit}
		deployment.Registry, deployment.Ref = registryName(address), address.Ref
	}
	if toDeploy {
		request.Deployment = &deployment
	}
	var err error
	if pack.Result, err = worker.Render(ctx, &e.pool, request); err != nil {
		return nil, err
	}
	for _, warning := range pack.Warnings {
		host.From(ctx).Warn(warning)
	}
	return pack, nil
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

// ofRef returns something that tells of the ref, with the mark that it needs.
func (r *rendered) ofRef(value string) resource.PropertyValue {
	if r.secretRef {
		return resource.MakeSecret(resource.NewProperty(value))
	}
	return resource.NewProperty(value)
}

// outputs returns those that getPack and Pack have in common.
func (r *rendered) outputs() resource.PropertyMap {
	outputs := resource.NewPropertyMapFromMap(map[string]any{"name": r.Name, "version": r.Version})
	outputs["commit"] = r.ofRef(r.commit)
	outputs["message"] = r.text(r.Message)
	if r.MessageUnknown {
		outputs["message"] = unknown()
	}
	return outputs
}

func unknown() resource.PropertyValue { return resource.MakeComputed(resource.NewProperty("")) }

func (e *evaluator) getPack(ctx context.Context, arguments resource.PropertyMap) (resource.PropertyMap, error) {
	in, err := readInputs(arguments)
	if err != nil {
		return nil, err
	}
	pack, err := e.evaluate(ctx, in, false, origin{})
	if err != nil {
		return nil, err
	}
	results := pack.outputs()
	results["jobs"], results["auxiliary"] = pack.text(pack.Jobs), pack.text(pack.Auxiliary)
	return results, nil
}
