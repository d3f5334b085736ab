package jobspec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// shapes make jobs of about a given size, in the ways that cost HCL's lexer and parser the most.
var shapes = map[string]func(size int) string{
	"groups": func(size int) string { return manyGroups(size, `"${NOMAD_PORT_http}"`) },
	"files":  func(size int) string { return manyGroups(size, `file("a.txt")`) },
	"heredoc": func(size int) string {
		return inEnv("<<EOT\n" + strings.Repeat("echo $HOME and more\n", size/20) + "EOT")
	},
	"list": func(size int) string { return inEnv("[" + strings.Repeat(`"a", `, size/5) + "]") },
}

func manyGroups(size int, env string) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		fmt.Fprintf(&text, "group \"g%d\" {\ntask \"t\" {\ndriver = \"exec\"\nenv {\nA = %s\n}\n}\n}\n", i, env)
	}
	return "job \"j\" {\n" + text.String() + "}\n"
}

func TestAJobAtTheLimitFitsTheChildsCap(t *testing.T) {
	t.Parallel()
	harness.FillsALimit(t)
	dir := folderWith(t, sampleFiles)
	for name, shape := range shapes {
		source := Source{Text: shape(MaxText - 200), AllowFS: true, BaseDir: dir}
		require.True(t, needsChild(source, newDocument(source.Text)), name)
		_, err := Prepare(pool, source)
		require.NoError(t, err, name)
	}
}

func padded(text string) string { return text + "\n#" + strings.Repeat(" ", largeJob) }

func TestALargeJobIsTheSameAsTheCLIMakes(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, sampleFiles)
	for _, name := range []string{"variables", "variables and locals", "heredoc", "dynamic blocks", "long templates", "taken names"} {
		source := sameAsCLI[name]
		source.Text, source.AllowFS, source.BaseDir = padded(source.Text), true, dir
		got, err := jobOf(t, source, current(t))
		require.NoError(t, err, name)
		require.Equal(t, harness.JobFile{Dir: dir, Text: source.Text, Vars: source.Vars}.Parsed(t), harness.DecodeJob(t, got), name)
	}
}

func TestMistakesInALargeJobHaveTheirPlace(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		inTask("user = "):               "line 4, column 8: Invalid expression",
		inTask(`user = file("a" "b")`):  "line 4, column 17: Missing argument separator",
		inTask("user = `a`"):            "line 4, column 8: Invalid character",
		inTask("a = file(1e999999999)"): "line 4, column 10: The exponent",
		inTask("a {"):                   "line 1, column 9: Unclosed configuration block",
		inTask("}"):                     "line 7, column 1: Argument or block definition required",
		inTask("a = 1e999999999"):       "line 4, column 5: The exponent",
		inTask("a = " + strings.Repeat("[", 98) + strings.Repeat("]", 98)): "line 4, column 102: Nested more than 100",
		strings.Repeat("a {\n", 101) + strings.Repeat("}\n", 101):          "line 101, column 3: Nested more than 100",
	} {
		_, err := jobOf(t, Source{Text: padded(text)}, current(t))
		require.ErrorContains(t, err, want)
	}
}

func TestRequiredVariablesHaveTheirPlaceInTheUsersText(t *testing.T) {
	bodies := []string{" # note\n  type = list(string)\n  ", " type = bool "}
	text := inEnv("<<E\n"+strings.Repeat("$a\n", 300)+"E") + "variable \"b\" {" + bodies[0] + "}\nvariable a {" + bodies[1] + "}\n" +
		"variable \"c\" {\n  default = 1\n}\n"
	required, ok := RequiredVariables(text)
	require.True(t, ok)
	var got []string
	for _, v := range required {
		got = append(got, fmt.Sprint(v.Name, " ", v.Compound, text[v.Start:v.End]))
	}
	require.Equal(t, []string{"b true" + bodies[0], "a false" + bodies[1]}, got)
}

// BenchmarkJob shows that time and memory grow with the size of the job and no faster.
func BenchmarkJob(b *testing.B) {
	dir, parse := folderWith(b, sampleFiles), current(b)
	for name, shape := range shapes {
		for _, size := range []int{1_000, 35_000, 350_000, 2_000_000} {
			source := Source{Text: shape(size), AllowFS: true, BaseDir: dir}
			run := func(step string, work func() error) {
				b.Run(fmt.Sprintf("%s/%s/%dkB", step, name, size/1000), func(b *testing.B) {
					b.SetBytes(int64(size))
					b.ReportAllocs()
					for b.Loop() {
						require.NoError(b, work())
					}
				})
			}
			// Go counts allocations by process, so this step does the child's work here.
			run("evaluate", func() error { _, err := loadInChild(source, func(string) {}); return err })
			run("prepare", func() error { _, err := Prepare(pool, source); return err })
			run("prepare+parse", func() error { _, err := jobOf(b, source, parse); return err })
		}
	}
}
