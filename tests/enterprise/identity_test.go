package enterprise

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAQuotaOrPolicyThatSomebodyElseHasMadeAgainIsTheirs(t *testing.T) {
	t.Parallel()
	const program = `resources:
  quota:
    type: nomad:QuotaSpecification
    properties: {name: remade, description: %[1]s, limits: [{region: eu, regionLimit: {cpu: 1}}]}
  policy:
    type: nomad:SentinelPolicy
    properties: {name: remade, description: %[1]s, scope: submit-job, enforcementLevel: advisory, policy: main = true}`
	paths := []string{"/v1/quota/remade", "/v1/sentinel/policy/remade"}
	c := enterprise(t, asSent)
	stale, other := c.Stack(t, program, "first"), c.Stack(t, program, "other")
	stale.Up()
	for _, path := range paths {
		_, err := c.API.Raw().Delete(path, nil, nil)
		require.NoError(t, err)
	}
	other.Up()

	said := strings.Join(stale.Destroy().Messages, "\n")
	assert.Equal(t, len(paths), strings.Count(said, "this one was made since"), said)
	for _, path := range paths {
		c.RequireLive(t, path, "Description: other")
	}
}
