// Package sdk tests the generated SDKs, as a program in each language meets them.
package sdk

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

func TestMain(m *testing.M) { harness.Main(m) }

func open(t *testing.T, language string) *program.Stack {
	cluster := harness.Nomad(t)
	cluster.Put(t, "/v1/var/sdk/secret", `Items: {key: hidden}`)
	return program.Open(t, cluster, "testdata/output-form-"+language)
}

// Each program looks up the namespace that it makes, so a call that does not wait fails. It also
// reads a secret with the plain form, which must give the value itself.
func TestOutputFormWaitsForUnknownArgumentAndDependsOn(t *testing.T) {
	t.Parallel()
	for _, language := range []string{"python", "typescript", "go"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			s := open(t, language)
			preview := s.Preview("--config", "name="+harness.Name(language))
			require.Regexp(t, `byArgument\s*: \[unknown\]\s+byOption\s*: \[unknown\]`, preview.Output)
			s.Up()
			require.Equal(t, map[string]any{"byArgument": "made first", "byOption": "made first", "plain": "hidden"}, s.Outputs())
		})
	}
}

func TestOutputFormWithNothingToWaitForIsCalledInPreview(t *testing.T) {
	t.Parallel()
	s, name := open(t, "python"), harness.Name("eager")
	preview := s.Try(s.Flags("preview", "--config", "name="+name, "--config", "eager=true")...)
	require.Error(t, preview.Err, preview.Output)
	require.Regexp(t, name+`.*(not found|does not exist)`, preview.Output)
}
