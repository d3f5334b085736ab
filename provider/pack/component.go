package pack

import (
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// construct registers a Pack and its children, and returns once the engine has dealt with them all.
// An error ends the update before the engine deletes anything.
func (e *evaluator) construct(ctx context.Context, req *rpc.ConstructRequest, provider string) (*rpc.ConstructResponse, error) {
	given, err := fromWire(req.GetInputs())
	if err != nil {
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
	for _, warning := range optionWarnings(req) {
		host.From(ctx).Warn(warning)
	}
	facts := m.gatherInputFacts(given)
	if doubt := facts.doubt(); doubt != nil && !req.GetDryRun() {
		if facts.standing != leftOut {
			return nil, doubt
		}
		return m.finish(ctx, unknownOutputs())
	}

	in, err := readInputs(given)
	if err != nil {
		return nil, err
	}
	if in.packUnknown {
		host.From(ctx).Warn(fmt.Sprintf("It is not known yet which pack %q is, so this preview lacks its jobs, "+
			"and shows those that it has as deleted. The update deletes only those that are no longer rendered.", req.GetName()))
		return m.finish(ctx, unknownOutputs())
	}
	pack, err := e.evaluate(ctx, in, true, m.deployedOrigin(ctx))
	if err != nil {
		return nil, err
	}
	outputs, err := deploy(ctx, m, pack, in, given)
	if err != nil {
		return nil, err
	}
	return m.finish(ctx, outputs)
}

// unknownOutputs has every output of a Pack.
func unknownOutputs() resource.PropertyMap {
	return resource.PropertyMap{"name": unknown(), "version": unknown(), "commit": unknown(), "message": unknown(), "jobIds": unknown()}
}

// deploy registers the children, and returns the Pack's outputs.
func deploy(ctx context.Context, m *monitor, pack *rendered, in *inputs, given resource.PropertyMap) (resource.PropertyMap, error) {
	jobOrder, err := newOrder(in.templateDependsOn, pack.JobTemplates, pack.Prefix)
	if err != nil {
		return nil, err
	}
	if len(pack.Variables) > 0 && given.HasValue("region") {
		host.From(ctx).Warn(fmt.Sprintf("The variables of pack %q go to the provider's region, whatever `region` is. "+
			"For another region, give the Pack a provider of that region.", pack.Name))
	}
	if _, err := m.registerChildren(ctx, pack.variables(given)); err != nil {
		return nil, err
	}
	jobs := pack.jobs(given, jobOrder)
	ids, err := m.registerChildren(ctx, jobs)
	if err != nil {
		return nil, err
	}
	jobIDs := resource.PropertyMap{}
	for i, job := range jobs {
		switch key := resource.PropertyKey(job.template); {
		case ids[i] != "":
			jobIDs[key] = resource.NewProperty(ids[i])
		case m.request.GetDryRun(): // In an update, a job has no ID when --target left it out.
			jobIDs[key] = unknown()
		}
	}
	outputs := pack.outputs()
	outputs["jobIds"] = resource.NewProperty(jobIDs)
	if pack.address != "" {
		outputs[addressKey] = pack.ofRef(pack.address)
	}
	return outputs, nil
}
