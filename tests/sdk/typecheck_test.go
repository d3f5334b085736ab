package sdk

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

// programs collects a language's code by a name that is legal for a file and a function: the
// example of every page in the reference, and each file in examples/ that has the given name.
func programs(t *testing.T, fence, exampleFile string) map[string]string {
	t.Helper()
	found := map[string]string{}
	block := regexp.MustCompile("(?s)<details>[^\n]*\n\n```" + fence + "\n(.*?\n)```\n\n</details>")
	for _, page := range glob(t, "docs/reference/*.md") {
		if name := strings.TrimSuffix(filepath.Base(page), ".md"); name != "README" && name != "Provider" {
			code := block.FindStringSubmatch(read(t, page))
			require.NotNil(t, code, "%s has no example in %s", page, fence)
			found["reference_"+name] = code[1]
		}
	}
	for _, file := range glob(t, "examples/*/"+exampleFile) {
		found["example_"+strings.ReplaceAll(strings.Split(file, "/")[1], "-", "_")] = read(t, file)
	}
	return found
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := fs.Glob(os.DirFS(program.Checkout(t).Root), pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths, pattern)
	return paths
}

func writeAll(t *testing.T, sources map[string]string, extension string) string {
	t.Helper()
	dir := t.TempDir()
	for name, code := range sources {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name+extension), []byte(code), 0o600))
	}
	return dir
}

// typos pairs each misspelt key of testdata/mistakes.* with the right one.
var typos = strings.NewReplacer("drivres", "drivers", "Drivres", "Drivers", "memroy", "memory")

// withMistakes adds the file of mistakes and its corrected twin. It returns a check that the errors
// in a type checker's output, each found as file and line, are on the misspelt lines and no others.
func withMistakes(t *testing.T, sources map[string]string, extension, errorPattern string) func(output string) {
	mistakes := read(t, "tests/sdk/testdata/mistakes"+extension)
	sources["mistakes"], sources["corrected"] = mistakes, typos.Replace(mistakes)
	var want []string
	for i, line := range strings.Split(mistakes, "\n") {
		if typos.Replace(line) != line {
			want = append(want, fmt.Sprint("mistakes", extension, ":", i+1))
		}
	}
	require.NotEmpty(t, want)
	return func(output string) {
		var got []string
		for _, found := range regexp.MustCompile(errorPattern).FindAllStringSubmatch(output, -1) {
			got = append(got, found[1]+":"+found[2])
		}
		require.Equal(t, want, slices.Compact(got), output)
	}
}

func TestMypyAcceptsTheExamplesAndRefusesMisspeltKeys(t *testing.T) {
	t.Parallel()
	sources := programs(t, "python", "__main__.py")
	for name, code := range sources {
		require.NotContains(t, code, "Args(", "%s is not dict-style", name)
	}
	requireOnlyMistakes := withMistakes(t, sources, ".py", `(\S+):(\d+): error:`)
	// Types that mypy takes for ever to print must fail this test, and not the whole run.
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	output, _ := command.In(writeAll(t, sources, ".py")).With(program.PythonEnv(t)...).Output(ctx,
		filepath.Join(program.Built(t, "venv"), "bin/mypy"), "--strict", "--cache-dir", program.Checkout(t).Path(".cache/mypy"), ".")
	requireOnlyMistakes(output)
}

func TestTypeScriptAcceptsTheExamplesAndRefusesMisspeltKeys(t *testing.T) {
	t.Parallel()
	sources := programs(t, "typescript", "index.ts")
	requireOnlyMistakes := withMistakes(t, sources, ".ts", `(\S+)\((\d+),\d+\): error`)
	dir := writeAll(t, sources, ".ts")
	program.LinkNodeModules(t, dir)
	settings := read(t, "examples/first-job-typescript/tsconfig.json")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tsconfig.json"), []byte(settings), 0o600))
	output, _ := command.In(dir).Output(t.Context(), "node", "node_modules/typescript/bin/tsc", "--noEmit")
	requireOnlyMistakes(output)
}

func TestGoAcceptsTheExamples(t *testing.T) {
	t.Parallel()
	sources := programs(t, "go", "main.go")
	// One package compiles far sooner than one for each.
	for name, code := range sources {
		sources[name] = strings.NewReplacer("package main", "package examples", "func main()", "func _()").Replace(code)
	}
	const listEveryError = "-gcflags=-e"
	program.Go(t, writeAll(t, sources, ".go"), "build", listEveryError, ".")
}
