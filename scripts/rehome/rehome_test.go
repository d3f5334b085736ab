package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/project"
)

func TestOnlyTheProjectsOwnNamesMove(t *testing.T) {
	for _, name := range project.Settings() {
		t.Setenv(string(name), "")
	}
	files := map[string][2]string{
		"go.mod":     {"module github.com/old/pulumi-nomad\n", "module github.com/Zen-co/pulumi-nomad\n"},
		"sdk/go.mod": {"module github.com/old/pulumi-nomad/sdk/v7\n", "module github.com/Zen-co/pulumi-nomad/sdk/v8\n"},
		"names.md": {
			"old pulumi-nomad @pulumi/nomad old-pulumi-nomad @old/pulumi-nomad Old.Nomad io.github.old.nomad 7.0.0-alpha.0+dev",
			"old pulumi-nomad @pulumi/nomad chosen @zen-co/pulumi-nomad ZenCo.Nomad io.github.zen_co.nomad 8.0.0-alpha.0+dev",
		},
		"main.go": {
			"package main\n\nimport (\n\t_ \"github.com/mid/x\"\n\t_ \"github.com/old/pulumi-nomad/x\"\n)\n",
			"package main\n\nimport (\n\t_ \"github.com/Zen-co/pulumi-nomad/x\"\n\t_ \"github.com/mid/x\"\n)\n",
		},
		"image.png": {"\x00old/pulumi-nomad", "\x00old/pulumi-nomad"},
	}
	p := &project.Project{
		Provider: "nomad", Organization: "Zen-co", MajorVersion: 8, Env: map[string]string{"PYPI_NAME": "chosen"}, Root: t.TempDir(),
	}
	require.NoError(t, command.In(p.Root).Run(t.Context(), "git", "init"))
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
		require.NoError(t, os.WriteFile(p.Path(name), []byte(content[0]), 0o644))
	}
	for range 2 {
		require.NoError(t, rehome(t.Context(), p))
		for name, content := range files {
			got, err := os.ReadFile(p.Path(name))
			require.NoError(t, err)
			require.Equal(t, content[1], string(got))
		}
	}
}
