package jobspec

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestFilesDigest(t *testing.T) {
	text := inEnv(`jsonencode([file(abspath("a")), fileexists("b"), fileset("conf", "*"), try(file("c"), "")])`)
	digest := func(files map[string]string) string {
		prepared, err := Prepare(pool, Source{Text: text, AllowFS: true, BaseDir: folderWith(t, files)})
		require.NoError(t, err)
		return prepared.FilesDigest()
	}
	first := digest(map[string]string{"a": "1"})
	require.NotEmpty(t, first)
	require.Equal(t, first, digest(map[string]string{"a": "1", "unread": ""}), "the same files in another folder")
	for _, changed := range []map[string]string{{"a": "2"}, {"a": "1", "b": ""}, {"a": "1", "conf/x": ""}, {"a": "1", "c": ""}} {
		require.NotEqual(t, first, digest(changed), changed)
	}

	prepared, err := Prepare(pool, Source{Text: inEnv(`abspath("a")`), AllowFS: true})
	require.NoError(t, err)
	require.Empty(t, prepared.FilesDigest())
}

func TestPathsStartAtTheWorkingDirectory(t *testing.T) {
	parse := current(t)
	t.Chdir(folderWith(t, map[string]string{"a": "top", "odd [1]{2}/a": "below"}))
	for baseDir, want := range map[string]string{"": "top", "odd [1]{2}": "below"} {
		text := inEnv(`join("", [for f in fileset(".", "a") : file(f)])`)
		job, err := jobOf(t, Source{Text: text, AllowFS: true, BaseDir: baseDir}, parse)
		require.NoError(t, err)
		require.Equal(t, want, harness.DecodeJob(t, job).TaskGroups[0].Tasks[0].Env["A"])
	}
}

func TestNoFileIsReadWithoutAllowFS(t *testing.T) {
	dir := folderWith(t, sampleFiles)
	for _, call := range []string{`file("a.txt")`, `try(file("a.txt"), "x")`, `can(fileexists("a.txt"))`, `fileset(".", "*")`} {
		_, err := Prepare(pool, Source{Text: inEnv(call), BaseDir: dir})
		require.ErrorContains(t, err, "Filesystem functions are off; Set `hcl2.allowFs`")
	}

	source := Source{Text: inEnv(`false ? file("a.txt") : "inline"`), BaseDir: dir}
	prepared, err := Prepare(pool, source)
	require.NoError(t, err)
	require.Empty(t, prepared.FilesDigest())
	job, err := prepared.Job(t.Context(), current(t))
	require.NoError(t, err)
	require.Equal(t, "inline", harness.DecodeJob(t, job).TaskGroups[0].Tasks[0].Env["A"])
}

func TestLinksInACircleEndTheSearch(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, os.Symlink(".", filepath.Join(dir, "a")))
	require.NoError(t, os.Symlink(".", filepath.Join(dir, "b")))
	_, err := Prepare(pool, Source{Text: inEnv(`fileset(".", "**/x")`), AllowFS: true, BaseDir: dir})
	require.ErrorContains(t, err, "fileset searched more than 20000 folders")
}
