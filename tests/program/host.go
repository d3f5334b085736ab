// Package program runs ordinary Pulumi projects in any language through the real engine.
//
// bin/ has the real language hosts of YAML, Python and Java. For TypeScript and Go, the test
// serves the engine's call to Run, as the Automation API does for an inline program, and answers it by
// starting the project the way its host would: with Pulumi's own launcher, in a process of its own.
package program

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
)

// Launcher returns the command line that starts a program.
type Launcher func(*pulumirpc.RunRequest) []string

// Executable starts a compiled Go program, which finds the engine in its environment.
func Executable(commandLine ...string) Launcher {
	return func(*pulumirpc.RunRequest) []string { return commandLine }
}

// Python starts the project's __main__.py with an interpreter that has the project's packages. It
// is for a project that Open did not make, which has no Python host.
func Python(t testing.TB, interpreter string) Launcher {
	t.Helper()
	module, err := command.In(".").Output(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/pulumi/pulumi/sdk/v3")
	require.NoError(t, err)
	launcher := filepath.Join(module, "python/cmd/pulumi-language-python-exec")
	return func(run *pulumirpc.RunRequest) []string {
		return slices.Concat([]string{interpreter, launcher, "--dry_run", strconv.FormatBool(run.DryRun)}, launcherFlags(run))
	}
}

// TypeScript starts the project's index.ts with the packages in its node_modules. It checks no types.
func TypeScript() Launcher {
	return func(run *pulumirpc.RunRequest) []string {
		launcher := filepath.Join(run.Pwd, "node_modules/@pulumi/pulumi/cmd/run")
		return slices.Concat([]string{"node", launcher, "--dry-run=" + strconv.FormatBool(run.DryRun)}, launcherFlags(run))
	}
}

func launcherFlags(run *pulumirpc.RunRequest) []string {
	return []string{
		"--monitor", run.MonitorAddress, "--engine", engineAddress(run), "--parallel", fmt.Sprint(run.Parallel),
		"--organization", run.Organization, "--project", run.Project, "--stack", run.Stack, "--pwd", run.Pwd, ".",
	}
}

func engineAddress(run *pulumirpc.RunRequest) string { return run.Args[0] }

// Serve stands in for a language host until the test ends. It returns the flag that `pulumi up` and
// `pulumi preview` then need. The program runs in the project's folder, with env added to its environment.
func Serve(t testing.TB, launch Launcher, env ...string) (flag string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := grpc.NewServer()
	pulumirpc.RegisterLanguageRuntimeServer(server, &host{launch: launch, env: env})
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return "--client=" + listener.Addr().String()
}

type host struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
	launch Launcher
	env    []string
}

func (*host) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{}, nil
}

// GetRequiredPackages names none: the engine also learns of a plugin from the first resource that needs it.
func (*host) GetRequiredPackages(context.Context, *pulumirpc.GetRequiredPackagesRequest) (*pulumirpc.GetRequiredPackagesResponse, error) {
	return &pulumirpc.GetRequiredPackagesResponse{}, nil
}

func (h *host) Run(ctx context.Context, run *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	config := []byte("{}")
	if len(run.Config) > 0 {
		config, _ = json.Marshal(run.Config)
	}
	secretKeys, _ := json.Marshal(append([]string{}, run.ConfigSecretKeys...))
	commandLine := h.launch(run)
	cmd := exec.CommandContext(ctx, commandLine[0], commandLine[1:]...)
	cmd.Dir = run.Pwd
	cmd.Env = slices.Concat(sandbox.Environ(), []string{
		"PULUMI_MONITOR=" + run.MonitorAddress,
		"PULUMI_ENGINE=" + engineAddress(run),
		"PULUMI_ORGANIZATION=" + run.Organization,
		"PULUMI_PROJECT=" + run.Project,
		"PULUMI_STACK=" + run.Stack,
		"PULUMI_DRY_RUN=" + strconv.FormatBool(run.DryRun),
		"PULUMI_PARALLEL=" + fmt.Sprint(run.Parallel),
		"PULUMI_CONFIG=" + string(config),
		"PULUMI_CONFIG_SECRET_KEYS=" + string(secretKeys),
		"PULUMI_NODEJS_TYPESCRIPT=true",
		"PULUMI_NODEJS_TRANSPILE_ONLY=true",
	}, h.env)
	if output, err := cmd.CombinedOutput(); err != nil {
		return &pulumirpc.RunResponse{Error: fmt.Sprintf("%v\n%s", err, output)}, nil
	}
	return &pulumirpc.RunResponse{}, nil
}
