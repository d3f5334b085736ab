package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/project"
)

func TestLatestIsTheHighestFinalRelease(t *testing.T) {
	for _, c := range []struct{ version, latest, want string }{
		{"3.0.0", "", "latest"},
		{"3.10.0", "3.9.0", "latest"},
		{"3.0.1", "3.1.0", "previous"},
		{"3.0.1", "3.1.0-rc.1", "latest"},
		{"3.2.0-rc.1", "3.1.0", "next"},
	} {
		version, err := (&project.Project{MajorVersion: 3}).ParseVersion(c.version)
		require.NoError(t, err)
		require.Equal(t, c.want, distTag(version, c.latest), "%+v", c)
	}
}
