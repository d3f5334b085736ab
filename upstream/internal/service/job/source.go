package job

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/explain"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
)

// sourceAttributes are the inputs that source reads.
var sourceAttributes = []string{"jobspec", "spec", "json", "hcl2"}

// source returns the job as the program gave it.
func (in inputs) source(ctx context.Context) jobspec.Source {
	h := host.From(ctx)
	options := value(in.HCL2)
	source := jobspec.Source{
		Text: in.Jobspec, JSON: in.JSON, Vars: options.Vars, AllowFS: options.AllowFS, BaseDir: options.BaseDir,
		SecretText: h.Secret("jobspec") || h.Secret("spec"), SecretVars: map[string]bool{},
	}
	for name := range source.Vars {
		if h.Secret("hcl2", "vars", name) {
			source.SecretVars[name] = true
		}
	}
	return source
}

// sameWords reports whether two sources differ in nothing but comments and spacing. It tells what
// their parsed jobs cannot when they call uuidv4, or when no digest of the first was stored.
func sameWords(a, b jobspec.Source) bool {
	return maps.Equal(a.Vars, b.Vars) && (a.Text == b.Text || slices.EqualFunc(words(a.Text), words(b.Text),
		func(x, y hclsyntax.Token) bool { return x.Type == y.Type && bytes.Equal(x.Bytes, y.Bytes) }))
}

func words(text string) hclsyntax.Tokens {
	tokens, _ := hclsyntax.LexConfig([]byte(text), "", hcl.InitialPos)
	return slices.DeleteFunc(tokens, func(token hclsyntax.Token) bool {
		return token.Type == hclsyntax.TokenComment || token.Type == hclsyntax.TokenNewline
	})
}

// parse has the cluster turn HCL into a job. The namespace "*" lets a token of any one namespace in.
func parse(ctx context.Context, c *client.Client, request api.JobsParseRequest) (json.RawMessage, error) {
	var job json.RawMessage
	err := c.Put(ctx, "/v1/jobs/parse", request, &job, client.Namespace("*"))
	if failure, ok := errors.AsType[*client.Error](err); ok && failure.Status == http.StatusBadRequest && !client.Says(err, "HTTPS server") {
		return nil, &jobspec.Refusal{Body: failure.Body}
	}
	return job, err
}

func parseAfresh(c *client.Client) jobspec.ParseFunc {
	return func(ctx context.Context, hcl, variables string) (json.RawMessage, error) {
		return parse(ctx, c, api.JobsParseRequest{JobHCL: hcl, Variables: variables})
	}
}

// parseOnce saves the requests of an update, which plans a job twice before it registers it, and
// gives all three the same job even if it calls uuidv4.
func parseOnce(c *client.Client, in inputs) jobspec.ParseFunc {
	return func(ctx context.Context, hcl, variables string) (json.RawMessage, error) {
		name := "job " + document.Digest([]string{in.Namespace, in.Region, hcl, variables})
		return client.Remember(c, name, func() (json.RawMessage, error) { return parseAfresh(c)(ctx, hcl, variables) })
	}
}

// quoted finds the strings in a variable that is a list or an object.
var quoted = regexp.MustCompile(`"((?:[^"\\]|\\.)+)"`)

// newMask returns what hides the secrets of a job, or nil if no input is secret. Whatever the job
// holds that the program did not give in the clear may have been computed from a secret.
func newMask(ctx context.Context, source jobspec.Source, job document.Object) *explain.Mask {
	if !host.From(ctx).Secret() {
		return nil
	}
	mask := &explain.Mask{Suspects: job.Strings(), Public: []string{job.Text("ID"), job.Text("Namespace"), job.Text("Type")}}
	if !source.SecretText {
		mask.Public = append(mask.Public, source.Text)
	}
	for name, value := range source.Vars {
		if !source.SecretVars[name] {
			mask.Public = append(mask.Public, value)
			continue
		}
		mask.Secrets = append(mask.Secrets, value)
		for _, match := range quoted.FindAllStringSubmatch(value, -1) {
			mask.Secrets = append(mask.Secrets, match[1])
		}
	}
	for _, group := range job.Children("TaskGroups") {
		mask.Public = append(mask.Public, group.Text("Name"))
		for _, task := range group.Children("Tasks") {
			mask.Public = append(mask.Public, task.Text("Name"), task.Text("Driver"))
			if source.SecretText {
				// A short password is found only whole. Anything shorter still is in every text.
				mask.Secrets = append(mask.Secrets,
					slices.DeleteFunc(task.Child("Env").Strings(), func(s string) bool { return len(s) < 4 })...)
			}
		}
	}
	return mask
}

// masked hides secrets in an error from Nomad, which quotes the values that it refuses.
func masked(mask *explain.Mask, err error) error {
	failure, ok := errors.AsType[*client.Error](err)
	if !ok || mask.Apply(failure.Body) == failure.Body {
		return err
	}
	return maskedError{err, "Nomad refused: " + mask.Apply(failure.Body)}
}

type maskedError struct {
	error
	text string
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.error }
