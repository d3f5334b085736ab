package source

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/bounded"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/fake"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

const parse = "PUT /v1/jobs/parse"

var pool = new(bounded.Pool)

func fileWithMeta(t *testing.T, expression string) Source {
	s, err := File(pool, jobspec.Source{Text: "job \"web\" {\nmeta { a = " + expression + " }\n}"})
	require.NoError(t, err)
	return s
}

func decoded(t *testing.T, text string) document.Object {
	job, err := document.Decode([]byte(text))
	require.NoError(t, err)
	return job
}

func withMeta(value string) string { return `{"ID": "web", "Meta": {"a": "` + value + `"}}` }

func TestTheClusterParsesASourceOnceForEachScope(t *testing.T) {
	nomad := fake.NewNomad(t, client.Settings{}, fake.Replies{parse: fake.OK(withMeta("b"))})
	for _, scope := range []string{"apps", "apps", "other"} {
		parsed, err := Parse(t.Context(), nomad.Client, fileWithMeta(t, `"b"`), scope)
		require.NoError(t, err)
		require.Equal(t, decoded(t, withMeta("b")), parsed.Job)
		// Each caller may change its job.
		parsed.Job.Set("Namespace", scope)
	}
	assert.Len(t, nomad.Requests(parse), 2)
}

func TestARandomJobHasARepeatableForm(t *testing.T) {
	const hash = "$2a$04$abc"
	nomad := fake.NewNomad(t, client.Settings{}, fake.Replies{parse: fake.OK(withMeta(hash), withMeta("fixed"))})
	parsed, err := Parse(t.Context(), nomad.Client, fileWithMeta(t, "bcrypt (uuidv4( ), 4)"), "")
	require.NoError(t, err)
	assert.Equal(t, hash, parsed.Job.Child("Meta").Text("a"))
	assert.Equal(t, "fixed", parsed.Repeatable.Child("Meta").Text("a"))
	assert.Equal(t, "$2a$04$", parsed.Repeatable.Text("BcryptCosts"), "a change of the cost is an edit")
	assert.NotRegexp(t, "uuidv4|bcrypt", nomad.Requests(parse)[1].Body)
}

func TestASecondParseStandsInForARepeatableFormThatIsRefused(t *testing.T) {
	nomad := fake.NewNomad(t, client.Settings{}, fake.Replies{parse: {
		{Body: withMeta("first")}, {Status: http.StatusBadRequest, Body: "Failed to parse job"}, {Body: withMeta("second")},
	}})
	parsed, err := Parse(t.Context(), nomad.Client, fileWithMeta(t, "uuidv4()"), "")
	require.NoError(t, err)
	assert.Equal(t, "first", parsed.Job.Child("Meta").Text("a"))
	assert.Equal(t, "second", parsed.Repeatable.Child("Meta").Text("a"))
}

func TestWhichTextHCLHasAltered(t *testing.T) {
	const decomposed, composed = "cafe\u0301", "caf\u00e9"
	for name, c := range map[string]struct {
		given   jobspec.Source
		parsed  string
		altered bool
	}{
		"composed already": {jobspec.Source{Text: `a = "` + composed + `"`}, composed, false},
		"in a value":       {jobspec.Source{Text: `a = "` + decomposed + `"`}, composed, true},
		"in a variable":    {jobspec.Source{Vars: map[string]string{"a": decomposed}}, composed, true},
		"in a comment":     {jobspec.Source{Text: "# " + decomposed}, "tea", false},
		"kept, as in JSON": {jobspec.Source{Text: withMeta(decomposed)}, decomposed, false},
	} {
		assert.Equal(t, c.altered, file{given: c.given}.Altered(decoded(t, withMeta(c.parsed))), name)
	}
}

func TestAFileTeachesWhatIsSecretAndKeepsItsNamesReadable(t *testing.T) {
	job := decoded(t, `{"ID": "storefront", "TaskGroups": [{"Name": "backend", "Tasks": [
		{"Name": "server", "Driver": "docker", "Env": {"PIN": "4711", "DEBUG": "true", "CODED": "aHVudGVyMg=="}}]}]}`)
	const line = "storefront backend docker true 4711 ab12 aHVudGVy"
	for want, given := range map[string]jobspec.Source{
		"storefront backend docker true [secret] ab12 [secret]": {SecretText: true},
		"storefront backend docker true 4711 [secret] [secret]": {Vars: map[string]string{"keys": `["ab12"]`}, SecretVars: map[string]bool{"keys": true}},
	} {
		redactor := redact.New(nil)
		file{given: given}.Teach(redactor, job)
		assert.Equal(t, want, redactor.Quote(line))
	}
}

func TestIgnoredChangesBecomePlacesInTheJob(t *testing.T) {
	count := []string{"spec", "groups", "*", "count"}
	assert.Equal(t, [][]string{nil}, file{}.JobPaths([][]string{{"detach"}, {"jobspec"}}))
	assert.Empty(t, file{}.JobPaths([][]string{count, {"hcl2", "vars"}}))
	assert.Equal(t, [][]string{{"TaskGroups", "*", "Count"}}, typed{}.JobPaths([][]string{{}, {"jobspec"}, count, {"spec", "nonsense"}}))
}
