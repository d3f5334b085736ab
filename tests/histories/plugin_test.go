package histories_test

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	engineclient "github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/provider"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

const pluginVersion = "3.0.0"

// launcher says how a command gets its providers. A server in this process costs a tenth of a plugin's start.
type launcher struct {
	// program is a plugin in bin/, or empty for the present code.
	program string
	// apart asks for a process of its own: to be killed, or since the provider would leave child processes here.
	apart bool
	// cli is set for a command with --replace.
	cli *standIn
}

// running is a provider behind its gRPC server.
type running struct {
	plugin.Provider
	// end stops it as the engine does, and kill as SIGKILL does.
	end, kill func()
}

func (l launcher) launch(engineAddress string) (running, error) {
	start := l.startProcess
	if l.program == "" && !l.apart && l.cli == nil {
		start = serveHere
	}
	address, signal, err := start(engineAddress)
	if err != nil {
		return running{}, err
	}
	connection, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		signal(syscall.SIGKILL)
		return running{}, err
	}
	client := plugin.NewProviderWithClient(nil, rpc.NewResourceProviderClient(connection), false)
	end := func() {
		_ = client.SignalCancellation(context.Background())
		_ = connection.Close()
		signal(syscall.SIGINT)
	}
	return running{client, end, func() { signal(syscall.SIGKILL) }}, nil
}

func serveHere(engineAddress string) (address string, stop func(syscall.Signal), _ error) {
	engine, err := engineclient.NewHostClient(engineAddress)
	if err != nil {
		return "", nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	// The bridge reads the schema only to check the types of inputs, and that would be half of a command's cost.
	served := provider.Plugin(pluginVersion, nil).New(engine)
	server := grpc.NewServer()
	rpc.RegisterResourceProviderServer(server, served)
	go func() { _ = server.Serve(listener) }()
	return listener.Addr().String(), func(syscall.Signal) {
		server.Stop()
		served.(interface{ Close() }).Close()
		_ = engine.Close()
	}, nil
}

// startProcess returns a function that sends a signal, and waits for the process to end.
func (l launcher) startProcess(engineAddress string) (address string, signal func(syscall.Signal), _ error) {
	path, err := sandbox.Bin(cmp.Or(l.program, harness.CurrentPlugin))
	if err != nil {
		return "", nil, err
	}
	process := exec.Command(path, engineAddress)
	if l.cli != nil {
		process = l.cli.parentOf(process)
	}
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process.Stderr = os.Stderr
	output, err := process.StdoutPipe()
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return "", nil, err
	}
	var once sync.Once
	signal = func(signal syscall.Signal) {
		once.Do(func() {
			_ = syscall.Kill(-process.Process.Pid, signal)
			_, _ = io.Copy(io.Discard, output)
			_ = process.Wait()
		})
	}
	port, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		signal(syscall.SIGKILL)
		return "", nil, fmt.Errorf("%s has named no port: %w", path, err)
	}
	return "127.0.0.1:" + strings.TrimSpace(port), signal, nil
}
