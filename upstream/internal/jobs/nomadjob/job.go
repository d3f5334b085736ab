// Package nomadjob makes the calls on one job in Nomad. Each carries its namespace and region.
package nomadjob

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
)

// Job names a job, which need not exist.
type Job struct {
	Client    *client.Client
	ID        string
	Namespace string
	// Region is empty for the provider's own.
	Region string
}

// Sibling names another job in the same namespace and region.
func (j Job) Sibling(id string) Job {
	j.ID = id
	return j
}

// Path returns the job's endpoint, or one below it.
func (j Job) Path(below ...string) string {
	return client.Path(client.Path("/v1/job", j.ID), below...)
}

// Scope returns the options that send a call to the job's namespace and region, followed by more.
func (j Job) Scope(more ...client.Option) []client.Option {
	return append([]client.Option{client.Namespace(j.Namespace), client.Region(j.Region)}, more...)
}

// Get reads path in the job's scope.
func (j Job) Get(ctx context.Context, path string, out any, options ...client.Option) error {
	return j.Client.Get(ctx, path, out, j.Scope(options...)...)
}

// Put writes to path in the job's scope.
func (j Job) Put(ctx context.Context, path string, body, out any, options ...client.Option) error {
	return j.Client.Put(ctx, path, body, out, j.Scope(options...)...)
}

// Find returns the job's latest version, or nil if there is no such job.
func (j Job) Find(ctx context.Context) (*document.Stored, error) {
	stored, err := j.Fetch(ctx)
	if client.IsNotFound(err) {
		return nil, nil
	}
	return stored, err
}

// Fetch returns the job's latest version.
func (j Job) Fetch(ctx context.Context) (*document.Stored, error) {
	if err := CheckID(j.ID); err != nil {
		return nil, err
	}
	var raw json.RawMessage
	if err := j.Get(ctx, j.Path(), &raw); err != nil {
		return nil, err
	}
	return j.decode(raw)
}

// Versions returns the few versions that Nomad keeps, newest first.
func (j Job) Versions(ctx context.Context) ([]*document.Stored, error) {
	var reply struct{ Versions []json.RawMessage }
	if err := j.Get(ctx, j.Path("versions"), &reply); err != nil {
		return nil, err
	}
	versions := make([]*document.Stored, len(reply.Versions))
	for i, raw := range reply.Versions {
		var err error
		if versions[i], err = j.decode(raw); err != nil {
			return nil, err
		}
	}
	return versions, nil
}

func (j Job) decode(raw json.RawMessage) (*document.Stored, error) {
	doc, err := document.Decode(raw)
	stored := &document.Stored{Document: doc}
	if err != nil || json.Unmarshal(raw, &stored.Job) != nil || stored.ID == nil || stored.JobModifyIndex == nil {
		return nil, fmt.Errorf("%s answered with something that is not a job; check that the address is Nomad's", j.Client.Address())
	}
	return stored, nil
}

// Descendants lists the jobs that this one has launched, and those that they have.
func (j Job) Descendants(ctx context.Context) ([]*api.JobListStub, error) {
	jobs, err := client.List[*api.JobListStub](ctx, j.Client, "/v1/jobs", j.Scope(client.Param("prefix", j.ID+"/"))...)
	// The list is sorted by ID, which puts a job before its children.
	family := map[string]bool{j.ID: true}
	var found []*api.JobListStub
	for _, job := range jobs {
		if family[job.ParentID] {
			family[job.ID] = true
			found = append(found, job)
		}
	}
	return found, err
}

// maxID keeps an escaped ID well within the megabyte that Go's servers take for a request's head.
const maxID = 100_000

// endpoints are those below a job's own. Nomad routes by how the unescaped path ends.
var endpoints = []string{
	"action", "actions", "allocations", "deployment", "deployments", "dispatch", "dispatch/payload", "evaluate",
	"evaluations", "periodic/force", "plan", "revert", "scale", "services", "stable", "submission", "summary", "tag",
	"versions",
}

// CheckID refuses an ID under which Nomad would register a job that nobody can then read or stop.
func CheckID(id string) error {
	if id == "." || id == ".." {
		return fmt.Errorf("a job with the ID %q cannot be read or stopped through Nomad's API; choose another ID", id)
	}
	if len(id) > maxID {
		return fmt.Errorf("the job's ID has %d bytes, too many for the URL that would stop it; choose one of at most %d", len(id), maxID)
	}
	for _, endpoint := range endpoints {
		if strings.HasSuffix(id, "/"+endpoint) {
			return fmt.Errorf("a job whose ID ends in %q cannot be read or stopped through Nomad's API; choose another ID", "/"+endpoint)
		}
	}
	return nil
}
