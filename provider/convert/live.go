package convert

import (
	"context"
	"fmt"
	"io"
	"log"

	"github.com/puluminomad/pulumi-nomad/upstream"
	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// jobFile is the language in which a live job is printed as a job file, and not as a program.
const jobFile = "hcl"

// warnings passes on what the reader of a job has to say.
type warnings func(message string)

func (w warnings) Warn(message string) { w(message) }
func (warnings) Status(string)         {}
func (warnings) Info(string)           {}
func (warnings) Explain(string)        {}

// printLive returns the job that the cluster has under an import ID.
func printLive(id, language string, schema []byte, warn warnings) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), parseTimeout)
	defer cancel()
	// Terraform's SDK logs what it does.
	log.SetOutput(io.Discard)
	cluster, err := upstream.Connect(ctx, retryTimeout)
	if err != nil {
		return "", err
	}
	h := host.From(ctx)
	h.Reporter = warn
	job, err := cluster.ReproduceJob(host.With(ctx, h), id, language == jobFile)
	switch {
	case upstream.IsNotFound(err):
		return "", fmt.Errorf("the cluster at %s has no job %q; outside the namespace default, write ID@NAMESPACE", cluster.Address(), id)
	case err != nil:
		return "", fmt.Errorf("cannot read the job %q: %w", id, err)
	case language == jobFile && job.PreserveCounts:
		warn("the file has today's counts of groups with a scaling block; the input preserveCounts leaves them to Nomad")
	}
	if language == jobFile {
		return job.Jobspec, nil
	}
	inputs := map[string]any{"spec": job.Spec}
	if job.Spec == nil {
		inputs = map[string]any{"jobspec": job.Jobspec}
	}
	if job.PreserveCounts {
		inputs["preserveCounts"] = true
	}
	name, _ := job.Spec["id"].(string)
	return write(language, name, inputs, schema)
}
