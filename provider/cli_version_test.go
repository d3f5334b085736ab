package provider

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func TestOnlyAnEngineThatIsKnownToBeTooOldGetsAWarning(t *testing.T) {
	for version, want := range map[string]bool{"3.230.9": true, oldestCLI: false, "3.280.0": false, "": false, "unreadable": false} {
		require.Equal(t, want, saysTooOld(plugin.ValidatePulumiVersionRange(">="+oldestCLI, version)), version)
	}
	require.True(t, saysTooOld(status.Error(codes.Unimplemented, "unknown method")))
	require.False(t, saysTooOld(status.Error(codes.Unavailable, "connection refused")))
}
