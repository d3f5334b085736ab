package nomadjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
)

// Request is the body of a plan and of a register. Unlike nomad/api's, it keeps the job as it is.
type Request struct {
	Job            document.Object
	PolicyOverride bool               `json:",omitempty"`
	PreserveCounts bool               `json:",omitempty"`
	EvalPriority   int                `json:",omitempty"`
	Submission     *api.JobSubmission `json:",omitempty"`
	// ConsulToken and VaultToken, or else the provider's, go only to servers that take them.
	ConsulToken, VaultToken string `json:"-"`

	// Plan and Register set these.
	Diff, EnforceIndex bool   `json:",omitempty"`
	JobModifyIndex     uint64 `json:",omitempty"`
}

var (
	// ErrConflict says that the job is no longer the version that a register was meant to follow.
	ErrConflict = errors.New("somebody else keeps changing the job")
	// ErrMaybeRegistered marks the error of a register that Nomad may have carried out.
	ErrMaybeRegistered = errors.New("the job may be registered")
)

// Plan asks what registering a job would do.
func (j Job) Plan(ctx context.Context, request Request) (*api.JobPlanResponse, error) {
	request.Diff, request.Submission = true, nil
	var plan api.JobPlanResponse
	if err := j.send(ctx, j.Path("plan"), request, &plan); err != nil {
		return nil, err
	}
	return &plan, nil
}

// Register registers a job if Nomad still has the version seen, or none when that is nil. It returns
// the index of the write, for Version.
func (j Job) Register(ctx context.Context, request Request, seen *document.Stored) (uint64, error) {
	// Each region has indexes of its own.
	if request.EnforceIndex = request.Job.Child("Multiregion") == nil; seen != nil && request.EnforceIndex {
		request.JobModifyIndex = *seen.JobModifyIndex
	}
	var reply api.JobRegisterResponse
	inDoubt := false
	// A repeat is safe: if the first attempt has landed, the index no longer fits.
	err := j.send(ctx, "/v1/jobs", request, &reply, client.Landed(func(context.Context) (bool, error) {
		inDoubt = true
		return false, nil
	}))
	switch conflict := client.Says(err, api.RegisterEnforceIndexErrPrefix); {
	case conflict && inDoubt:
		return 0, fmt.Errorf("%w; %w", ErrConflict, ErrMaybeRegistered)
	case conflict:
		return 0, ErrConflict
	case err != nil && (inDoubt && client.IsUnreachable(err) || ctx.Err() != nil):
		return 0, fmt.Errorf("%w; %w", err, ErrMaybeRegistered)
	}
	PassOn(ctx, reply.Warnings)
	return reply.JobModifyIndex, err
}

// Version returns the version that a register with the given index made, or nil if Nomad no longer
// has it. latest is the job as it was read afterwards, and seen the one that was passed to Register.
func (j Job) Version(ctx context.Context, index uint64, seen, latest *document.Stored) (*document.Stored, error) {
	// Nomad makes no version of a job that it has already, and 1.11 then answers with another index.
	if *latest.JobModifyIndex == index || seen != nil && *latest.JobModifyIndex == *seen.JobModifyIndex {
		return latest, nil
	}
	versions, err := j.Versions(ctx)
	if i := slices.IndexFunc(versions, func(v *document.Stored) bool { return *v.JobModifyIndex == index }); i >= 0 {
		return versions[i], nil
	}
	madeNone := seen != nil && slices.ContainsFunc(versions, func(v *document.Stored) bool {
		return *v.CreateIndex == *seen.CreateIndex && *v.Version == *seen.Version+1 && *v.JobModifyIndex > index
	})
	if madeNone {
		return seen, nil
	}
	return nil, err
}

func (j Job) send(ctx context.Context, path string, request Request, reply any, options ...client.Option) error {
	if err := j.checkRegion(ctx); err != nil {
		return err
	}
	request.Job = request.Job.Clone()
	settings := j.Client.Settings()
	for _, token := range []struct{ field, input, value string }{
		{"ConsulToken", "consulToken", cmp.Or(request.ConsulToken, settings.ConsulToken)},
		{"VaultToken", "vaultToken", cmp.Or(request.VaultToken, settings.VaultToken)},
	} {
		if token.value == "" {
			continue
		}
		if taken, err := j.takesToken(ctx, token.field, token.input); err != nil {
			return err
		} else if taken {
			request.Job.Set(token.field, token.value)
		}
	}
	return redacted(ctx, j.Put(ctx, path, request, reply, options...))
}

func (j Job) takesToken(ctx context.Context, field, input string) (bool, error) {
	return j.Client.Memory().JobHasField.At(field).Get(func() (bool, error) {
		// A parsed job lists every field that the server has, and needs no right beyond a job's own.
		var fields map[string]any
		err := j.Client.Put(ctx, "/v1/jobs/parse", api.JobsParseRequest{JobHCL: `job "empty" {}`}, &fields, client.Namespace("*"))
		_, taken := fields[field]
		if err == nil && !taken {
			host.From(ctx).Warn(input + " is not sent: Nomad 1.10 and newer take no such token. Use workload identities.")
		}
		return taken, err
	})
}

// redacted hides secrets in an error from Nomad, which quotes the values that it refuses.
func redacted(ctx context.Context, err error) error {
	failure, ok := errors.AsType[*client.Error](err)
	if !ok {
		return err
	}
	if quote := host.From(ctx).Redactor().Quote(failure.Body); quote != failure.Body {
		return refusal{err, quote}
	}
	return err
}

type refusal struct {
	error
	quote string
}

func (r refusal) Error() string { return "Nomad refused: " + r.quote }
func (r refusal) Unwrap() error { return r.error }

// PassOn shows the warnings of a plan or a register.
func PassOn(ctx context.Context, warnings string) {
	h := host.From(ctx)
	for line := range strings.Lines(warnings) {
		// The first line only counts the others.
		if line = strings.TrimSpace(line); line != "" && !strings.HasSuffix(line, "warning:") && !strings.HasSuffix(line, "warnings:") {
			h.Warn("Nomad warns: " + h.Redactor().Quote(strings.TrimPrefix(line, "* ")))
		}
	}
}
