package pack

import (
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/puluminomad/pulumi-nomad/internal/bounded"
	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// construct registers a Pack and its children, and returns once the engine has dealt with them all.
func construct(ctx context.Context, pool *bounded.Pool, req *rpc.ConstructRequest, provider string) (*rpc.ConstructResponse, error) {
	given, err := fromWire(req.GetInputs())
	if err != nil {
		return nil, err
	}
	in, err := readInputs(given)
	if err != nil {
		return nil, err
	}
	var pack *rendered
	if in.packUnknown {
		host.From(ctx).Warn(fmt.Sprintf("It is not known yet which pack %q is, so this preview lacks its jobs, "+
			"and shows those that it has as deleted. The update deletes only those that are no longer rendered.", req.GetName()))
	} else if pack, err = evaluate(ctx, pool, in, true); err != nil {
		return nil, err
	}

	m, err := dialMonitor(req, provider)
	if err != nil {
		return nil, err
	}
	defer m.close()
	if err := m.registerComponent(ctx); err != nil {
		return nil, err
	}
	outputs := resource.PropertyMap{"name": unknown(), "version": unknown(), "commit": unknown(), "message": unknown(), "jobIds": unknown()}
	if pack != nil {
		if outputs, err = deploy(ctx, m, pack, given); err != nil {
			return nil, err
		}
	}
	return m.finish(ctx, outputs)
}

// deploy registers the children, and returns the Pack's outputs.
func deploy(ctx context.Context, m *monitor, pack *rendered, given resource.PropertyMap) (resource.PropertyMap, error) {
	if len(pack.Variables) > 0 && given.HasValue("region") {
		host.From(ctx).Warn(fmt.Sprintf("The variables of pack %q go to the provider's region, whatever `region` is. "+
			"For another region, give the Pack a provider of that region.", pack.Name))
	}
	if _, err := m.registerChildren(ctx, pack.variables(given)); err != nil {
		return nil, err
	}
	jobs := pack.jobs(given)
	ids, err := m.registerChildren(ctx, jobs)
	if err != nil {
		return nil, err
	}
	jobIDs := resource.PropertyMap{}
	for i, job := range jobs {
		switch key := resource.PropertyKey(job.template); {
		case ids[i] != "":
			jobIDs[key] = resource.NewProperty(ids[i])
		case m.request.GetDryRun(): // In an update, a job has no ID when --target or a failure left it out.
			jobIDs[key] = unknown()
		}
	}
	outputs := pack.outputs()
	outputs["jobIds"] = resource.NewProperty(jobIDs)
	return outputs, nil
}
