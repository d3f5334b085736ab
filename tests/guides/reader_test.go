package guides

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// reader has an empty folder, and a shell whose variables and functions last from one block to the next.
type reader struct {
	t *testing.T
	// dir is the folder in which the reader starts.
	dir string
	env []string
	// home has the reader's programs, Pulumi's home, and what the last shell left.
	home string
}

// newReader gives a reader the Pulumi CLI, Nomad's, and the given variables.
func newReader(t *testing.T, env ...string) *reader {
	// Of the harness's stack only the environment is used, in which no default address is reached.
	base := slices.DeleteFunc(harness.NewStack(t).Env, func(entry string) bool {
		return strings.HasPrefix(entry, "PULUMI_STACK=")
	})
	r := &reader{t: t, dir: t.TempDir(), home: t.TempDir(), env: append(base, env...)}
	r.install("nomad", "nomad")
	return r
}

// install puts a program of bin/ on the reader's PATH, under the name that the pages use.
func (r *reader) install(name, program string) {
	path, err := sandbox.Bin(program)
	require.NoError(r.t, err)
	// A link would hide from Python which virtual environment it is in.
	launcher := "#!/bin/sh\nexec '" + path + "' \"$@\"\n"
	require.NoError(r.t, os.WriteFile(filepath.Join(r.home, name), []byte(launcher), 0o700))
}

func (r *reader) save(name, text string) {
	path := filepath.Join(r.dir, name)
	require.NoError(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(r.t, os.WriteFile(path, []byte(text), 0o600))
}

const shell = `set -eo pipefail
PATH=$READER_HOME:$PATH
[[ ! -e $READER_HOME/shell ]] || source "$READER_HOME/shell"
trap '{ export -p; declare -f; printf "cd %q\n" "$PWD"; } >"$READER_HOME/shell"' EXIT
`

// run runs commands, which must succeed, and returns what they printed.
func (r *reader) run(commands string) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "bash", "-c", shell+script(commands))
	cmd.Dir = r.dir
	cmd.Env = append(slices.Clone(r.env), "READER_HOME="+r.home, "NO_COLOR=1")
	output, err := cmd.CombinedOutput()
	r.t.Logf("%s\n%s", commands, output)
	require.NoError(r.t, err, commands)
	return string(output)
}

func (r *reader) open(page string) []block {
	root, err := project.Root()
	require.NoError(r.t, err)
	text, err := os.ReadFile(filepath.Join(root, "docs", page))
	require.NoError(r.t, err)
	// No registry can be reached from the tests' Docker.
	return blocksOf(strings.ReplaceAll(string(text), "busybox:1.37", sandbox.Image))
}

// saveFilesOf saves a page's files, and runs none of its commands.
func (r *reader) saveFilesOf(page string) {
	for _, block := range r.open(page) {
		if block.file != "" {
			r.save(block.file, block.text)
		}
	}
}

// follow does all that a page under docs/ says, and returns what that printed.
func (r *reader) follow(page string) string {
	r.t.Helper()
	var outputs []string
	for _, block := range r.open(page) {
		switch {
		case block.file != "":
			r.save(block.file, block.text)
		case block.language == "sh":
			outputs = append(outputs, r.run(block.text))
		case block.language == "text":
			for line := range strings.Lines(block.text) {
				require.Regexp(r.t, printed(line), outputs[len(outputs)-1])
			}
		}
	}
	require.NotEmpty(r.t, outputs, "%s has no commands", page)
	return strings.Join(outputs, "\n")
}
