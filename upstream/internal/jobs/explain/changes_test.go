package explain

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

type object = map[string]any

func withTask(t *testing.T, task object) document.Object {
	task["Name"] = "t"
	return decode(t, JSON(object{"TaskGroups": []object{{"Name": "g", "Tasks": []object{task}}}}))
}

// templates takes pairs of a destination and a text.
func templates(pairs ...string) object {
	var all []object
	for pair := range slices.Chunk(pairs, 2) {
		all = append(all, object{"DestPath": pair[0], "Data": pair[1]})
	}
	return object{"Templates": all}
}

func texts(changes []Change) []string {
	var all []string
	for _, c := range changes {
		all = append(all, c.Text)
	}
	return all
}

// planOf words the way from a live task to the wanted one. applied may be nil.
func planOf(t *testing.T, applied, live, want object, secrets *Secrets) string {
	var outside []document.Change
	if applied != nil {
		outside = document.Changes(withTask(t, live), withTask(t, applied))
	}
	changes := Changes(document.Changes(withTask(t, live), withTask(t, want)), outside, secrets)
	return strings.ReplaceAll(strings.Join(texts(changes), "\n"), `group "g" task "t" `, "")
}

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestLongValuesGetADiff(t *testing.T) {
	filler := numbered("l%d\n", 9)
	wide := numbered("%03d ", 50)
	args := func(script string) object {
		return object{"Config": object{"args": []string{"-c", script + wide[:80]}}}
	}
	for name, c := range map[string]struct {
		live, want object
		plan       string
	}{
		"two edits": {templates("conf", "a\n"+filler+"allow us\n"), templates("conf", "b\n"+filler+"allow all\n"), `~ Template[conf].Data:
    @@ line 1
    - a
    + b
      l0
      l1
    @@ line 9
      l7
      l8
    - allow us
    + allow all`},
		"an edit beside a new template and a move": {templates("a", "1", "b", "2"), templates("new", "x\ny", "b", "3", "a", "1"), `~ Template[b].Data: "2" => "3"
~ Template
+ Template[new].Data:
    + x
    + y
+ Template[new].DestPath: "new"
~ order of templates: ["a","b"] => ["b","a"]`},
		"a new destination": {templates("a", filler), templates("b", filler), `~ Template[b].DestPath: "a" => "b"`},
		"what a terminal hides": {templates("a", "x\ny\n"), templates("a", "x\r\n\x1b[8my"), `~ Template[a].Data:
    @@ line 1
    - x
    - y
    + x\r
    + \x1b[8my
    and the newline at the end is removed`},
		"two edits in one line": {templates("a", "a"+wide+"b"), templates("a", "c"+wide+"d"), `~ Template[a].Data:
    - a` + wide[:30] + "[...]" + wide[170:] + `b
    + c` + wide[:30] + "[...]" + wide[170:] + "d"},
		"a script among arguments": {args("a\n"), args("a && b > c\n"), `~ Config.args:
    @@ line 1
      "-c"
    - "a\n"
    + "a && b > c\n"
        "` + wide[:80] + `"`},
	} {
		require.Equal(t, c.plan, planOf(t, nil, c.live, c.want, nil), name)
	}
}

func TestADiffStatesItsLimits(t *testing.T) {
	plan := planOf(t, nil, templates("a", ""), templates("a", strings.Repeat("x", 5000)+"\n"+numbered("%08d\n", 100_000)), nil)
	require.Contains(t, plan, "x[and 1000 more characters, past the limit for one line]\n")
	require.Regexp(t, `\n    and 96\d{3} more changed lines, past the limit of 40000 characters for one text$`, plan)
}

func TestTheHunksOfADiffGiveTheNewText(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	text := func() []line {
		lines := make([]line, random.IntN(30))
		for i := range lines {
			lines[i].text = fmt.Sprint(random.IntN(5))
		}
		return lines
	}
	for range 500 {
		was, now := text(), text()
		patched := slices.Clone(was)
		for _, h := range slices.Backward(hunksOf(was, now)) {
			patched = slices.Replace(patched, h.gone.start, h.gone.end, now[h.come.start:h.come.end]...)
		}
		require.Equal(t, now, patched)
	}
}

func TestWhichLinesUndoAnOutsideChange(t *testing.T) {
	conf := func(lines string) object { return templates("a", strings.ReplaceAll(lines, " ", "\n")) }
	env := func(a, b string) object { return object{"Env": object{"A": a, "B": b}} }
	constraints := func(names ...string) object {
		var all []object
		for _, name := range names {
			all = append(all, object{"LTarget": name})
		}
		return object{"Constraints": all}
	}
	for name, c := range map[string]struct {
		applied, live, want object
		marked              []string
	}{
		"one of two fields":  {env("1", "1"), env("fix", "1"), env("1", "2"), []string{`~ Env[A]: "fix" => "1"`}},
		"overwritten":        {env("1", "1"), env("fix", "1"), env("2", "1"), []string{`~ Env[A]: "fix" => "2"`}},
		"taken up":           {env("1", "1"), env("fix", "1"), env("fix", "2"), nil},
		"a removed key":      {env("1", "1"), object{"Env": object{"A": "1"}}, env("1", "1"), []string{`+ Env[B]: "1"`}},
		"an edited line":     {conf("a b c d"), conf("a fix c d"), conf("a b c own"), []string{"~ Template[a].Data:", "- fix", "+ b"}},
		"a removed line":     {conf("a b c d"), conf("a c d"), conf("a B c own"), []string{"~ Template[a].Data:", "+ B"}},
		"a line taken up":    {conf("a b c d"), conf("a fix c d"), conf("a fix c own"), nil},
		"an added block":     {constraints("a"), constraints("a", "fix"), constraints("a", "x", "y"), []string{`- Constraint.LTarget: "fix"`}},
		"a removed block":    {constraints("a", "b"), constraints("a"), constraints("a", "b", "own"), []string{`+ Constraint.LTarget: "b"`}},
		"another template":   {templates("a", "1"), templates("a", "1", "b", "2"), templates("a", "3", "b", "2"), nil},
		"an item of a list":  {object{"L": []int{1}}, object{"L": []int{1, 2}}, object{"L": []int{1}}, []string{"~ L: [1,2] => [1]"}},
		"that item taken up": {object{"L": []int{1}}, object{"L": []int{1, 2}}, object{"L": []int{0, 1, 2}}, nil},
	} {
		var marked []string
		for text := range strings.SplitSeq(planOf(t, c.applied, c.live, c.want, nil), "\n") {
			if text, isMarked := strings.CutSuffix(text, undoMark); isMarked {
				marked = append(marked, strings.TrimSpace(text))
			}
		}
		require.Equal(t, c.marked, marked, name)
	}
}

func TestASecretOfASpecHidesOnlyItself(t *testing.T) {
	known := func(live Origin) *Secrets {
		redactor := redact.New(nil)
		redactor.AddSecrets("postgres", "old-key", "key\nfile\n")
		redactor.AddPublic("postgres")
		s := SpecSecrets(redactor, live)
		for field, values := range map[string][]string{"USER": {"admin", "postgres"}, "Data": {"a\nb\n", "a\nc\n"}, "DestPath": {"conf", "key"}} {
			for _, text := range values {
				s.Add(field, text, false)
			}
		}
		s.Add("PASSWORD", "postgres", true)
		s.Add("PIN", "1234", true)
		s.Add("Data", "key\nfile\n", true)
		return s
	}
	for _, c := range []struct {
		origin     Origin
		live, want object
		plan       string
	}{
		{Applied, object{"USER": "admin"}, object{"USER": "postgres"}, `~ USER: "admin" => "postgres"`},
		{Applied, object{"PASSWORD": "old-key"}, object{"PASSWORD": "postgres"}, "~ PASSWORD: [secret] => [secret]"},
		{Applied, object{"PIN": 1}, object{"PIN": 1234}, "~ PIN: [secret] => [secret]"},
		{Applied, object{"Check": "of old-key"}, object{}, "- Check: [secret]"},
		{Applied, object{"Mode": "restart"}, object{}, `- Mode: "restart"`},
		{EditedOutside, object{"USER": "theirs"}, object{"USER": "admin"}, `~ USER: "theirs" => "admin"`},
		{EditedOutside, object{"TOKEN": "theirs"}, object{}, "- TOKEN: [secret]"},
		{UnknownOrigin, object{"USER": "once secret", "CPU": 1}, object{"USER": "admin", "CPU": 2}, "~ CPU: 1 => 2\n" + `~ USER: [secret] => "admin"`},
		{Applied, templates("conf", "a\nb\n", "key", "old\nfile\n"), templates("conf", "a\nc\n", "key", "key\nfile\n"),
			"~ Template[conf].Data:\n    @@ line 1\n      a\n    - b\n    + c\n~ Template[key].Data: [secret] => [secret]"},
		{Applied, templates("key", "key\nfile\n"), templates("key", "a\nb\n"), "~ Template[key].Data:\n    @@ line 1\n    - [secret]\n    + a\n    + b"},
	} {
		require.Equal(t, c.plan, planOf(t, nil, c.live, c.want, known(c.origin)))
	}
}

func TestAFileWithSecretsNamesOnlyPublicDestinations(t *testing.T) {
	redactor := redact.New(nil)
	redactor.AddPublic(`destination = "conf"`)
	require.Equal(t, "~ Template[conf].Data\n~ Template[1].Data",
		planOf(t, nil, templates("conf", "a", "computed", "a"), templates("conf", "b", "computed", "b"), FileSecrets(redactor)))
}
