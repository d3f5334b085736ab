package gitsource

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAddresses(t *testing.T) {
	for source, want := range map[string][3]string{
		"github.com/org/repo//packs/a":                    {"https://github.com/org/repo", "packs/a", "latest"},
		"github.com/org/repo/packs/a/?ref=release/1":      {"https://github.com/org/repo", "packs/a", "release/1"},
		"gitlab.com/group/inner/repo.git//packs/a":        {"https://gitlab.com/group/inner/repo.git", "packs/a", "latest"},
		"git::https://u:pw@host:8443/repo.git?depth=1":    {"https://host:8443/repo.git", ".", "latest"},
		"git::ssh://git@host/org/repo.git//packs/a?ref=1": {"ssh://git@host/org/repo.git", "packs/a", "1"},
		"git@host:org/repo.git//packs/a":                  {"git@host:org/repo.git", "packs/a", "latest"},
		"file:///srv/repo//packs/a":                       {"file:///srv/repo", "packs/a", "latest"},
	} {
		a, err := Parse(source, "")
		require.NoError(t, err, source)
		require.Equal(t, want, [3]string{a.Repository, a.Folder, a.Ref})
		require.Equal(t, "repo", a.RepositoryName())
	}
	for source, want := range map[string]string{
		"redis":                            "must be a git address",
		"./packs/a":                        "set `path`",
		"s3::https://host/bucket":          "must be a git address",
		"https://u:hunter2@host:x/repo":    "must be a git address",
		"ssh://u:hunter2@host/repo":        "only with https",
		"https://host/repo?sshkey=hunter2": "no option but ref",
		"https://host/repo//../a":          "inside the repository",
		"https://host/repo?ref=v1":         "Keep one",
	} {
		_, err := Parse(source, "v2")
		require.ErrorContains(t, err, want, source)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
