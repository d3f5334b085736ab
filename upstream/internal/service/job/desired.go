package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/handle"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
)

// desired is the job that the program asks for.
type desired struct {
	inputs
	job      handle.Job
	source   jobspec.Source
	prepared preparedJob
	// document is the parsed job, without defaults, and typed is the same for reading.
	document document.Object
	typed    *api.Job
	mask     *explain.Mask
	// regionNamed says that an input or the job itself chose the region.
	regionNamed bool
}

// loadInputs returns the program's inputs. The namespace and the region are empty unless it gave
// them, although as outputs they have a value.
func loadInputs(d codec.Source) inputs {
	in := codec.Decode[inputs](d)
	if d.GetRawConfig().GetAttr("namespace").IsNull() {
		in.Namespace = ""
	}
	if d.GetRawConfig().GetAttr("region").IsNull() {
		in.Region = ""
	}
	return in
}

func (in inputs) floating(autoscaled []string) document.Floating {
	return document.Floating{AllCounts: in.PreserveCounts, Counts: autoscaled, Resources: in.PreserveResources}
}

// render parses the program's job and works out where it goes.
func render(ctx context.Context, c *client.Client, in inputs) (*desired, error) {
	if in.RunOnce && in.RerunIfDead {
		return nil, errors.New("runOnce and rerunIfDead contradict each other; turn one of them off")
	}
	want := &desired{inputs: in, source: in.source(ctx)}
	var err error
	if want.prepared, err = want.prepare(ctx); err != nil {
		return nil, err
	}
	if want.document, err = want.parse(ctx, parseOnce(c, in)); err != nil {
		return nil, err
	}
	if want.typed, err = want.document.Typed(); err != nil {
		return nil, err
	}
	if err := want.locate(ctx, c); err != nil {
		return nil, err
	}
	want.document.Set("ID", want.job.ID)
	want.document.Set("Namespace", want.job.Namespace)
	want.document.Remove("Region")
	want.mask = want.newMask(ctx, want.document)
	return want, nil
}

func (want *desired) parse(ctx context.Context, parse jobspec.ParseFunc) (document.Object, error) {
	raw, err := want.prepared.Job(ctx, parse)
	if err != nil {
		return nil, err
	}
	return document.Decode(raw)
}

func (want *desired) locate(ctx context.Context, c *client.Client) error {
	id := value(want.typed.ID)
	if id == "" {
		return errors.New(`the job has no ID; in JSON, give it an "ID" field`)
	}
	if err := handle.CheckID(id); err != nil {
		return err
	}
	namespace, err := agree("namespace", want.Namespace, value(want.typed.Namespace))
	if err != nil {
		return err
	}
	region, err := want.region(ctx, c)
	want.regionNamed = region != ""
	want.job = handle.Job{Client: c, ID: id, Namespace: cmp.Or(namespace, api.DefaultNamespace), Region: region}
	return err
}

func agree(name, input, inJob string) (string, error) {
	if input != "" && inJob != "" && input != inJob {
		return "", fmt.Errorf("the %s input is %q, but the job says %q; remove one of them", name, input, inJob)
	}
	return cmp.Or(input, inJob), nil
}

// region reads "global" in a job as Nomad does: where no region has that name, it means none.
func (want *desired) region(ctx context.Context, c *client.Client) (string, error) {
	inJob := value(want.typed.Region)
	if inJob == api.GlobalRegion || want.Region == api.GlobalRegion {
		regions, err := client.Remember(c, "region names", func() (names []string, err error) {
			err = c.Get(ctx, "/v1/regions", &names)
			return names, err
		})
		switch {
		case err != nil:
			return "", err
		case slices.Contains(regions, api.GlobalRegion):
		case want.Region == api.GlobalRegion:
			return "", fmt.Errorf("the region input is %q, but the cluster's regions are %q", want.Region, regions)
		default:
			inJob = ""
		}
	}
	return agree("region", want.Region, inJob)
}

// follow settles the region of a job that names none, and reports whether the desired job is the
// one in state. A job that never named a region stays where it is.
func (want *desired) follow(ctx context.Context, prior state) (bool, error) {
	stays := !want.regionNamed
	if stays && prior.record.RegionNamed {
		var err error
		if stays, err = isDefaultRegion(ctx, want.job.Client, prior.Region); err != nil {
			return false, err
		}
	}
	if want.job.ID != prior.id || want.job.Namespace != prior.Namespace || !stays && want.job.Region != prior.Region {
		return false, nil
	}
	want.job.Region = prior.Region
	return true, nil
}

// isDefaultRegion compares leaders, because asking an agent for its region needs agent:read.
func isDefaultRegion(ctx context.Context, c *client.Client, region string) (bool, error) {
	var own, other string
	if err := c.Get(ctx, "/v1/status/leader", &own); err != nil {
		return false, err
	}
	err := c.Get(ctx, "/v1/status/leader", &other, client.Region(region))
	return own == other, err
}

func (want *desired) jobType() string { return cmp.Or(value(want.typed.Type), api.JobTypeService) }

// cannotBecome names what Nomad refuses to change in a job that it already has, if anything.
func (want *desired) cannotBecome(live *handle.Stored) string {
	switch {
	case live == nil:
		return ""
	case *live.Type != want.jobType():
		return "its type"
	case live.IsPeriodic() != want.typed.IsPeriodic():
		return "whether it is periodic"
	case live.IsParameterized() != want.typed.IsParameterized():
		return "whether it is parameterized"
	}
	return ""
}

// record returns what is to be remembered of the desired job.
func (want *desired) record() record {
	return record{
		Source:     document.Digest(want.document),
		Files:      want.prepared.FilesDigest(),
		Autoscaled: document.Autoscaled(want.document),
		Template:   want.typed.IsPeriodic() || want.typed.IsParameterized(),

		NamespaceGiven: want.Namespace != "", RegionGiven: want.Region != "", RegionNamed: want.regionNamed,
	}
}
