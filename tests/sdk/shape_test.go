package sdk

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

const schemaFile = "provider/cmd/pulumi-resource-nomad/schema.json"

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(program.Checkout(t).Path(path))
	require.NoError(t, err)
	return string(content)
}

// requireMatch does not print the file, which is long.
func requireMatch(t *testing.T, file, pattern string) {
	t.Helper()
	require.True(t, regexp.MustCompile(pattern).MatchString(read(t, file)), "%s does not match %s", file, pattern)
}

// jobFiles says where each SDK defines Job, by the label of the language's code blocks.
func jobFiles(t *testing.T) map[string]string {
	return map[string]string{
		"python":     "sdk/python/pulumi_nomad/job.py",
		"typescript": "sdk/nodejs/job.ts",
		"go":         "sdk/go/nomad/job.go",
		"csharp":     "sdk/dotnet/Job.cs",
		"java":       "sdk/java/src/main/java/" + strings.ReplaceAll(program.Checkout(t).JavaPackage(), ".", "/") + "/Job.java",
	}
}

func TestPythonShape(t *testing.T) {
	t.Parallel()
	require.NoError(t, command.In("testdata").With(program.PythonEnv(t)...).Run(t.Context(),
		filepath.Join(program.Built(t, "venv"), "bin/python"), "python_shape.py", program.Checkout(t).Path(schemaFile)))
}

func TestDeprecationsNameGetAllocationsAsTheLanguageDoes(t *testing.T) {
	t.Parallel()
	for language, file := range jobFiles(t) {
		notice := map[string]string{
			"python":     `deprecated\(""".*\bget_allocations\b.*\s+def `,
			"typescript": `@deprecated .*\bgetAllocations\b.*\s+\*/\s+[a-z ]*`,
			"go":         `// Deprecated: .*\bGetAllocations\b.*\s+`,
			"csharp":     `Obsolete\(@".*\bGetAllocations\b.*\s+(\[.*\s+)?public \S+ `,
			"java":       `@Deprecated /\* .*\bgetAllocations\b.*\s+(@.*\s+)?private .* `,
		}[language]
		for _, property := range []string{"allocation_?ids", "read_?allocation_?ids"} {
			requireMatch(t, file, notice+`(?i:`+property+`)\b`)
		}
	}
}

func TestLegacyTokensStayAsDeprecatedSecrets(t *testing.T) {
	t.Parallel()
	type resource struct {
		InputProperties map[string]struct {
			Secret             bool
			DeprecationMessage string
		}
	}
	var schema struct {
		Provider  resource
		Resources map[string]resource
	}
	require.NoError(t, json.Unmarshal([]byte(read(t, schemaFile)), &schema))
	job := schema.Resources["nomad:index/job:Job"]
	require.NotContains(t, job.InputProperties, "hcl1")
	for _, owner := range []resource{schema.Provider, job} {
		for _, name := range []string{"consulToken", "vaultToken"} {
			require.True(t, owner.InputProperties[name].Secret, name)
			require.NotEmpty(t, owner.InputProperties[name].DeprecationMessage, name)
		}
	}
}

func TestDocCommentsShowOnlyTheirOwnLanguage(t *testing.T) {
	t.Parallel()
	for language, file := range jobFiles(t) {
		requireMatch(t, file, `(?s)## Example Usage.*(new Job|new [Nn]omad\.Job|nomad\.NewJob|= nomad\.Job)\(`)
		requireMatch(t, file, `(?s)## Import.*pulumi import nomad:index/job:Job`)
		for _, fence := range regexp.MustCompile("```(\\w+)").FindAllStringSubmatch(read(t, file), -1) {
			require.Contains(t, []string{language, "sh"}, fence[1], file)
		}
	}
}
