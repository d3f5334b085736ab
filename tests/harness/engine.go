package harness

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
)

// engine is a process of tools/pulumi/engine, which runs one command after the other in process.
type engine struct {
	process  *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
	output   *os.File
}

var (
	idleEnginesMu sync.Mutex
	idleEngines   []*engine
)

// cliOnly matches the flags and variables that the CLI handles before it starts a command, and
// those that the plugin reads from the CLI's own process.
var cliOnly = regexp.MustCompile(`^(--(target-)?replace|-v|--verbose|--log|--color|--cwd|-C|--tracing|PULUMI_OPTION_)`)

const (
	cliVariable = "TEST_WITH_CLI"
	// cliTests is in the name of one test of each behaviour, whose commands all start the CLI.
	cliTests = "ThroughTheCLI"
)

// UseCLI makes every later command start the CLI. TEST_WITH_CLI, the name of a CLI in bin/,
// does that for all stacks.
func (s *Stack) UseCLI() { s.alwaysCLI = true }

func (s *Stack) needsCLI(args []string) bool {
	_, isBenchmark := s.t.(*testing.B)
	return isBenchmark || s.alwaysCLI || os.Getenv(cliVariable) != "" || strings.Contains(s.t.Name(), cliTests) ||
		!slices.Contains([]string{"up", "preview", "refresh", "destroy"}, args[0]) ||
		slices.ContainsFunc(slices.Concat(args, s.Env), cliOnly.MatchString) ||
		s.hasSecretSettings()
}

// hasSecretSettings matters because an engine masks those values for as long as it lives, and
// would so hide a leak in a later test.
func (s *Stack) hasSecretSettings() bool {
	settings, _ := os.ReadFile(filepath.Join(s.Dir, "Pulumi."+StackName+".yaml"))
	return strings.Contains(string(settings), "secure:")
}

// runInProcess returns what the command printed, and an error if it failed.
func runInProcess(dir string, env, args []string) (string, error) {
	e, err := takeEngine()
	if err != nil {
		return "", err
	}
	var status int
	err = json.NewEncoder(e.requests).Encode(map[string]any{"Dir": dir, "Env": env, "Args": args})
	if err == nil {
		err = e.replies.Decode(&status)
	}
	output, _ := os.ReadFile(e.output.Name())
	if err != nil {
		return string(output), fmt.Errorf("the engine's process has ended: %w", err)
	}
	if err := e.output.Truncate(0); err != nil {
		return string(output), err
	}
	idleEnginesMu.Lock()
	defer idleEnginesMu.Unlock()
	idleEngines = append(idleEngines, e)
	if status != 0 {
		return string(output), fmt.Errorf("exit status %d", status)
	}
	return string(output), nil
}

func takeEngine() (*engine, error) {
	idleEnginesMu.Lock()
	defer idleEnginesMu.Unlock()
	if len(idleEngines) == 0 {
		return startEngine()
	}
	e := idleEngines[0]
	idleEngines = idleEngines[1:]
	return e, nil
}

func startEngine() (*engine, error) {
	program, err := sandbox.Bin("pulumi-engine")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "engine")
	if err != nil {
		return nil, err
	}
	e := &engine{process: exec.Command(program)}
	// Appending lets the file be emptied between commands.
	e.output, err = os.OpenFile(filepath.Join(dir, "output"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	replies, enginesEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = enginesEnd.Close() }()
	e.replies = json.NewDecoder(replies)
	e.process.Env = append(sandbox.Environ(), "PULUMI_HOME="+dir, lessGarbageCollection)
	e.process.Stdout = e.output
	e.process.Stderr = e.output
	e.process.ExtraFiles = []*os.File{enginesEnd}
	e.requests, err = e.process.StdinPipe()
	if err != nil {
		return nil, err
	}
	atExit(func() {
		_ = e.requests.Close()
		_ = e.process.Wait()
		_ = os.RemoveAll(dir)
	})
	return e, e.process.Start()
}
