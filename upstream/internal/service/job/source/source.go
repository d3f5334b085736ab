// Package source turns a Job's inputs, be they a job file or a typed job, into a parsed job and the
// source that Nomad is to store with it.
package source

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

// Source is a job that needs nothing more from this machine. File and Typed make one.
type Source interface {
	// Job has the cluster parse it.
	Job(context.Context, jobspec.ParseFunc) (json.RawMessage, error)
	// FilesDigest changes with the files that it has read, and is empty if there are none.
	FilesDigest() string
	// Volatile tells whether it calls a function whose result differs at each parse.
	Volatile() bool
	// Submission is what Nomad may store of it, given the parsed job.
	Submission(job document.Object) api.JobSubmission
	// Altered tells whether parsing has changed some of its text.
	Altered(job document.Object) bool
	// Teach tells a redactor what in the parsed job is secret, beyond the secret inputs themselves.
	Teach(redactor *redact.Redactor, job document.Object)
	// JobPaths translates the paths of the ignoreChanges option into places in the job. An empty path
	// stands for all of it.
	JobPaths(ignored [][]string) [][]string
}

// Parsed is a source's job, without defaults.
type Parsed struct {
	Job document.Object
	// Repeatable is the job with fixed values in the place of random ones, so that it can be compared.
	Repeatable document.Object
}

// Parse parses a source. Parses are remembered, because an update plans a job twice before it registers
// it, and all three must see the same job even if it calls uuidv4. Jobs of the same text need random
// values of their own, so scope tells them apart.
func Parse(ctx context.Context, c *client.Client, s Source, scope string) (Parsed, error) {
	parseOnce := func(ctx context.Context, hcl, variables string) (json.RawMessage, error) {
		return c.Memory().ParsedJobs.At(document.Digest([]string{scope, hcl, variables})).Get(func() (json.RawMessage, error) {
			return jobspec.ParseOn(c)(ctx, hcl, variables)
		})
	}
	job, err := decode(s.Job(ctx, parseOnce))
	if err != nil || !s.Volatile() {
		return Parsed{job, job}, err
	}
	repeatable, err := decode(s.Job(ctx, withoutRandomness(parseOnce)))
	if err != nil && !client.IsUnreachable(err) {
		// Any second parse shows which values are random, though not whether an edit changes them.
		repeatable, err = decode(s.Job(ctx, jobspec.ParseOn(c)))
	}
	if err == nil {
		repeatable.Set("BcryptCosts", bcryptCosts(job))
	}
	return Parsed{job, repeatable}, err
}

func decode(raw json.RawMessage, err error) (document.Object, error) {
	if err != nil {
		return nil, err
	}
	return document.Decode(raw)
}

// names returns the job's own ID and type, and the names of its groups, tasks and drivers. Messages
// need them, and Nomad shows them in every list.
func names(job document.Object) []string {
	all := []string{job.Text("ID"), job.Text("Namespace"), job.Text("Type")}
	for _, group := range job.Children("TaskGroups") {
		all = append(all, group.Text("Name"))
		for _, task := range group.Children("Tasks") {
			all = append(all, task.Text("Name"), task.Text("Driver"))
		}
	}
	return all
}
