package examples

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestMigrationBeforeService(t *testing.T) {
	t.Parallel()
	s := open(t, "migration-before-service")
	s.Up("--config", "database="+filepath.Join(t.TempDir(), "shop.db"))
	requireServed(t, "shop", "release 1 started on schema 1")

	failed := s.Fail(s.Flags("up", "--config", "release=3")...)
	require.Contains(t, failed.Output, "there is no migration for release 3")
	require.NotContains(t, failed.Steps, "shop")
	requireServed(t, "shop", "release 1 started on schema 1")

	s.Up("--config", "release=2")
	requireServed(t, "shop", "release 2 started on schema 2")
	s.Destroy()
	requireServed(t, "shop")
}

func TestCanaryRollout(t *testing.T) {
	t.Parallel()
	s := open(t, "canary-rollout")
	s.Up()
	s.Up("--config", "release=v2")
	require.Equal(t, "successful", s.Outputs()["deployment"])
	requireServed(t, "site", "live release v2", "live release v2")

	s.Up("--config", "release=v3", "--config", "canaries=return")
	requireServed(t, "site", "canary release v3", "live release v2", "live release v2")
	s.Destroy()
	requireServed(t, "site")
}

func TestStatefulJob(t *testing.T) {
	t.Parallel()
	s := open(t, "stateful-job")
	s.Up()
	require.Equal(t, map[string][]string{"journal": {"update"}}, s.Up("--config", "release=v2").Steps)
	requireServed(t, "journal", "started v1\nstarted v2\n")
	require.FileExists(t, filepath.Join(s.Outputs()["directory"].(string), "index.html"))

	require.Contains(t, s.Fail("destroy").Output, "protected")
	s.Run("state", "unprotect", "--all", "--yes")
	s.Destroy()
	volumes, _, err := harness.Nomad(t).API.HostVolumes().List(nil, nil)
	require.NoError(t, err)
	require.Empty(t, volumes)
}
