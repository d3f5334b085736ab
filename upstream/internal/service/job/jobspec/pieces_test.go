package jobspec

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

var itemsOfABody = []string{
	"\n", "# file(\"no\") {\n", "// }\n", "/* a {\n}\nb = \"\n*/\n", "N = 1\n", "N = \"}\" # {\n", "N = \"file\"\r\n",
	"N = file(\"a\")\n", "N = uuidv4()\n", "N = (file /**/\n(\"f\"))\n", "N = [\n  1,\n  basename(\"b\"),\n]\n", "N = {\n  a = \"b\"\n}\n", "N = \"${\n  1\n}\"\n",
	"N = <<E\n}\nb {\n${file(\"c\")}\nE\n", "N = <<-E\n  ${<<E\nE\n}\n  E\n", "N = 1 /* a\n} */\n", "b { N = file(\"d\") }\n",
	"N = <<E\n" + strings.Repeat("$a\n", 300) + "E\n", "b \"é x\" {\nN = file(\"e\")\n}\n", "b {\n/* c */ }\n",
	"b {\nBODY}\n", "  b \"l\" m { # c\nBODY  } // d\n", "dynamic \"d\" {\nfor_each = [1]\niterator = i\ncontent {\nBODY}\n}\n",
}

func randomBody(random *rand.Rand, depth int) string {
	var body strings.Builder
	for i := range random.IntN(6 - depth) {
		item := strings.Replace(itemsOfABody[random.IntN(len(itemsOfABody))], "N ", fmt.Sprintf("a%d ", i), 1)
		if head, tail, nests := strings.Cut(item, "BODY"); nests {
			item = head + randomBody(random, depth+1) + tail
		}
		body.WriteString(item)
	}
	return body.String()
}

// describe lists all that later steps take from an outline.
func describe(job *outline) []string {
	facts := []string{job.forCluster("table").text, fmt.Sprint(job.volatile, slices.Sorted(maps.Keys(job.locals)))}
	for _, name := range slices.Sorted(maps.Keys(job.variables)) {
		d := job.variables[name]
		facts = append(facts, fmt.Sprint(name, d.at.origin().offset, d.initial != nil, d.typeExpr != nil))
	}
	var walk func(scope)
	walk = func(s scope) {
		for _, x := range s.expressions {
			facts = append(facts, fmt.Sprint(job.locate(x.syntax.Range()).origin().offset))
		}
		for _, l := range s.loops {
			facts = append(facts, "loop "+l.iterator)
			walk(l.content)
		}
	}
	walk(job.job)
	return facts
}

func TestReadingInPiecesGivesTheSameOutline(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	compared := 0
	for i := range 400 {
		text := newDocument("locals {\n" + randomBody(random, 3) + "}\n variable \"v\" {\n}\njob \"j\" {\n" + randomBody(random, 0) + "}\n" + everyVariable)
		if i%8 == 0 {
			text = newDocument(padded(text.text))
		}
		safe, body, problems := parseWhole(text)
		require.Empty(t, problems, text.text)
		whole := outlineNative(safe, body)
		if safe, body, ok := readInPieces(text); ok {
			compared++
			require.Equal(t, describe(whole), describe(outlineNative(safe, body)), text.text)
		}
	}
	require.Greater(t, compared, 300)
}

func padded(text string) string { return text + "\n#" + strings.Repeat(" ", largeJob) }

func TestALargeJobIsTheSameAsTheCLIMakes(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, sampleFiles)
	for _, name := range []string{"variables", "variables and locals", "heredoc", "dynamic blocks", "long templates", "taken names"} {
		source := sameAsCLI[name]
		source.Text, source.AllowFS, source.BaseDir = padded(source.Text), true, dir
		_, _, inPieces := readInPieces(newDocument(source.Text))
		require.True(t, inPieces, name)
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
