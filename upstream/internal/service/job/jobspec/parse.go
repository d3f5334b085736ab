package jobspec

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

// Parse has the cluster turn HCL into a job. The namespace "*" lets a token of any one namespace in.
func Parse(ctx context.Context, c *client.Client, request api.JobsParseRequest) (json.RawMessage, error) {
	var job json.RawMessage
	err := c.Put(ctx, "/v1/jobs/parse", request, &job, client.Namespace(api.AllNamespacesNamespace),
		client.Costly("parse the job", "check the job for an expression that runs away, or raise that setting"))
	// An agent that expects TLS answers 400 as well.
	if client.HasStatus(err, http.StatusBadRequest) && !client.Says(err, "HTTPS server") {
		failure, _ := errors.AsType[*client.Error](err)
		return nil, &Refusal{Body: failure.Body}
	}
	return job, err
}

// ParseOn returns the ParseFunc of a cluster.
func ParseOn(c *client.Client) ParseFunc {
	return func(ctx context.Context, hcl, variables string) (json.RawMessage, error) {
		return Parse(ctx, c, api.JobsParseRequest{JobHCL: hcl, Variables: variables})
	}
}
