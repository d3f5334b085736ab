package adopt_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestThePluginExplainsItsCommands(t *testing.T) {
	t.Parallel()
	s := harness.NewStack(t)
	const commands = `(?s)adopt .*convert .*version .*help `
	for _, flag := range []string{"help", "-h", "--help"} {
		require.Regexp(t, commands, plugin(t, s.Env, flag).succeeded(t).stdout)
	}
	require.Regexp(t, commands, s.Run("plugin", "run", "--kind", "resource", "nomad").Output)
	require.Contains(t, plugin(t, s.Env, "help", "adopt").succeeded(t).stderr, "-except file")
	require.Contains(t, plugin(t, s.Env, "help", "convert").succeeded(t).stderr, "-job ID[@NAMESPACE]")

	version := plugin(t, s.Env, "version").succeeded(t).stdout
	require.Regexp(t, `^\d+\.\d+\.\d+\S*\n$`, version)
	require.Contains(t, plugin(t, s.Env, "-version").succeeded(t).stdout, strings.TrimSpace(version))

	plugin(t, s.Env, "adpot").failed(t, `there is no command "adpot"`)
	plugin(t, s.Env, "help", "adpot").failed(t, `there is no command "adpot"`)
}
