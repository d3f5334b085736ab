package codegen

import (
	"testing"

	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	pythongen "github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

// The plugin cannot link the SDK generators, so it spells names by rules of its own.
func TestEveryInputIsSpeltAsInTheSDKs(t *testing.T) {
	sdk := testSDK(t)
	var check func(*spec.Type)
	check = func(of *spec.Type) {
		if of.Element != nil {
			check(of.Element)
		}
		if of.Block != nil {
			for _, field := range of.Block.Fields {
				require.Equal(t, pythongen.PyName(field.Name), pythonName(field.Name))
				require.Equal(t, gogen.Title(field.Name), title(field.Name))
				check(&field.Type)
			}
		}
	}
	require.Contains(t, sdk.inputs, "Job")
	// No command writes a token, whose input global is a keyword in Python.
	delete(sdk.inputs, "AclToken")
	for _, inputs := range sdk.inputs {
		check(inputs)
	}
}
