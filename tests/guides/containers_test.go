//go:build services

package guides

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// Each page calls its job "web", so each has an agent of its own.
func startWithDocker(t *testing.T, config sandbox.AgentConfig) *harness.Cluster {
	config.Docker = harness.Production(t).Docker
	return harness.Start(t, config)
}

func TestTutorial(t *testing.T) {
	t.Parallel()
	c := startWithDocker(t, sandbox.AgentConfig{})
	newReader(t, c.Env()...).follow("tutorial.md")
	c.RequireLive(t, "/v1/job/web", `{Stop: true}`)
}

func TestPipelineGuide(t *testing.T) {
	t.Parallel()
	c := startWithDocker(t, sandbox.AgentConfig{})
	r := newReader(t, c.Env()...)
	r.saveFilesOf("tutorial.md")
	r.follow("guides/pipeline.md")
	const released = `{Stable: true, TaskGroups: [{Tasks: [{Templates: [{EmbeddedTmpl: release v2}]}]}]}`
	c.RequireLive(t, "/v1/job/web", released)

	refusal := r.run("NOMAD_TOKEN=$REVIEW_TOKEN pulumi up --yes --config release=v3   # fails")
	require.Contains(t, refusal, "submit-job")
	c.RequireLive(t, "/v1/job/web", released)
}

func TestRollingBackGuide(t *testing.T) {
	t.Parallel()
	c := startWithDocker(t, sandbox.AgentConfig{})
	r := newReader(t, c.Env()...)
	r.saveFilesOf("tutorial.md")
	r.follow("guides/rolling-back.md")
	// The two releases and the revert: the last update has made no version.
	c.RequireLive(t, "/v1/job/web", `{Version: 2, TaskGroups: [{Tasks: [{Templates: [{EmbeddedTmpl: release v1}]}]}]}`)
}

func TestSecretsGuide(t *testing.T) {
	t.Parallel()
	stack := harness.Production(t)
	r := newReader(t, append(stack.Env(), stack.Vault.Env()...)...)
	r.install("vault", "vault")
	require.NotContains(t, r.follow("guides/secrets.md"), "first-key")
	stored := r.run("pulumi stack export\nnomad job inspect api")
	require.NotContains(t, stored, "second-key")
	require.NotContains(t, stored, "from-vault")
}

func TestTwoRegionsGuide(t *testing.T) {
	t.Parallel()
	us := startWithDocker(t, sandbox.AgentConfig{Region: "us"})
	eu := startWithDocker(t, sandbox.AgentConfig{
		Region: "eu", Join: []*sandbox.Agent{us.Agent},
		ExtraHCL: fmt.Sprintf("acl { replication_token = %q }\nserver { authoritative_region = \"us\" }", us.Token),
	})
	harness.Eventually(t, "the token has reached the second region", func() bool {
		_, _, err := eu.API.ACLTokens().List(nil)
		return err == nil
	})
	r := newReader(t, us.Env()...)
	r.saveFilesOf("tutorial.md")
	r.follow("guides/two-regions.md")
	const released = `TaskGroups: [{Tasks: [{Templates: [{EmbeddedTmpl: release v2}]}]}]`
	us.RequireLive(t, "/v1/job/web", `{Region: us, Stable: true, `+released+`}`)
	eu.RequireLive(t, "/v1/job/web", `{Region: eu, Stable: true, Version: 1, `+released+`}`)
}
