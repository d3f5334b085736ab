package job

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/explain"
)

// request is the body of a plan and of a register. Unlike nomad/api's, it keeps the job as it is.
type request struct {
	Job            document.Object
	PolicyOverride bool               `json:",omitempty"`
	Diff           bool               `json:",omitempty"`
	Submission     *api.JobSubmission `json:",omitempty"`
	// EnforceIndex, with no index beside it, demands that the job does not exist.
	EnforceIndex bool `json:",omitempty"`
}

func (s step) request(ctx context.Context, job document.Object) (request, error) {
	return request{Job: job, PolicyOverride: s.PolicyOverride}, s.addLegacyTokens(ctx, job)
}

func (s step) addLegacyTokens(ctx context.Context, job document.Object) error {
	c := s.job.Client
	for _, token := range []struct{ field, name, value string }{
		{"ConsulToken", "consulToken", cmp.Or(s.ConsulToken, c.Settings().ConsulToken)},
		{"VaultToken", "vaultToken", cmp.Or(s.VaultToken, c.Settings().VaultToken)},
	} {
		if token.value == "" {
			continue
		}
		taken, err := client.Remember(c, "takes "+token.name, func() (bool, error) {
			// A parsed job lists every field that the server has, and needs no right beyond a job's own.
			var fields map[string]any
			err := c.Put(ctx, "/v1/jobs/parse", api.JobsParseRequest{JobHCL: `job "empty" {}`}, &fields, client.Namespace("*"))
			_, taken := fields[token.field]
			if err == nil && !taken {
				host.From(ctx).Warn(token.name + " is not sent: Nomad 1.10 and newer take no such token. Use workload identities.")
			}
			return taken, err
		})
		if err != nil {
			return err
		}
		if taken {
			job.Set(token.field, token.value)
		}
	}
	return nil
}

// plan asks what registering job would do.
func (s step) plan(ctx context.Context, job document.Object) (*api.JobPlanResponse, error) {
	body, err := s.request(ctx, job)
	if err != nil {
		return nil, err
	}
	body.Diff = true
	var plan api.JobPlanResponse
	return &plan, masked(s.mask, s.job.Put(ctx, s.job.Path("plan"), body, &plan))
}

// changes lists what a plan for job changes in the live job, with what Nomad's own diff misses.
func (s step) changes(plan *api.JobPlanResponse, job document.Object, mask *explain.Mask) []string {
	changes := explain.Changes(plan.Diff, mask)
	parsed, err := job.Typed()
	if err != nil {
		return changes // It was decoded once already, when it was rendered.
	}
	for _, field := range unplanned(parsed, s.live.Job) {
		if !slices.ContainsFunc(changes, func(change string) bool { return strings.HasPrefix(change[len("~ "):], field) }) {
			changes = append(changes, "~ "+field)
		}
	}
	return changes
}

// differences names the fields in which the desired job is not the live one.
func (s step) differences(ctx context.Context) ([]string, error) {
	job := s.body()
	if s.prepared.Volatile() {
		again, err := s.parse(ctx, parseAfresh(s.job.Client))
		if err != nil {
			return nil, err
		}
		job = document.Steady(job, again, s.live.Document)
	}
	job.Set("Stop", *s.live.Stop)
	plan, err := s.plan(ctx, job)
	if err != nil {
		return nil, err
	}
	// The live job is somebody else's, so its values are not shown.
	fields := s.changes(plan, job, &explain.Mask{})
	for i, change := range fields {
		fields[i], _, _ = strings.Cut(change[len("~ "):], ": ")
	}
	return fields, nil
}

func (s step) submission() *api.JobSubmission {
	submission := s.prepared.Submission()
	if s.StoreSource != nil && !*s.StoreSource {
		// Given no submission at all, Nomad would copy that of the version before.
		return &api.JobSubmission{Format: submission.Format}
	}
	return &submission
}

// send registers the job, and returns the index of the write.
func (s step) send(ctx context.Context, onlyIfNew bool) (uint64, error) {
	body, err := s.request(ctx, s.body())
	if err != nil {
		return 0, err
	}
	body.Submission, body.EnforceIndex = s.submission(), onlyIfNew
	var reply api.JobRegisterResponse
	if err := s.job.Put(ctx, "/v1/jobs", body, &reply); err != nil {
		return 0, masked(s.mask, err)
	}
	s.passOn(ctx, reply.Warnings)
	return reply.JobModifyIndex, nil
}

func (s step) passOn(ctx context.Context, warnings string) {
	for line := range strings.Lines(warnings) {
		// The first line only counts the others.
		if line = strings.TrimSpace(line); line != "" && !strings.HasSuffix(line, "warning:") && !strings.HasSuffix(line, "warnings:") {
			host.From(ctx).Warn("Nomad warns: " + s.mask.Apply(strings.TrimPrefix(line, "* ")))
		}
	}
}
