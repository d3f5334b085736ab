package connect_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// The engine is today's, and only claims an older version.
func TestACLIThatIsTooOldGetsAWarning(t *testing.T) {
	t.Parallel()
	const warning = "This Pulumi CLI is older than 3.231.0"
	s := harness.Nomad(t).Stack(t, `resources: {token: {type: "nomad:AclToken", properties: {type: management}}}`)
	require.NotContains(t, s.Preview().Output, warning)
	s.Setenv("TEST_PULUMI_VERSION", "3.230.0")
	require.Contains(t, s.Preview().Output, warning)
}
