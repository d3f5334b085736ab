package convert

import (
	"testing"

	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	pythongen "github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

// The plugin cannot link the SDK generators, so it spells names by rules of its own.
func TestEveryFieldIsSpeltAsInTheSDKs(t *testing.T) {
	for _, block := range spec.Types().Blocks {
		for _, field := range block.Fields {
			require.Equal(t, pythongen.PyName(field.Name), pythonName(field.Name))
			require.Equal(t, gogen.Title(field.Name), title(field.Name))
		}
	}
}
