package harness

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"
)

// Result is a finished command.
type Result struct {
	// Output is all that it printed.
	Output string
	Err    error
	// Steps lists, by resource name and in order, the operations other than "same" of an up,
	// preview, refresh, import or destroy, such as "update" or "create-replacement".
	Steps map[string][]string
	// Outputs has, by resource name, the outputs of the engine's last event, as the Automation API gets them.
	Outputs map[string]map[string]any
	// Messages lists what the provider logged, status lines included.
	Messages []string
}

// Process is a running command.
type Process struct {
	stack  *Stack
	cmd    *exec.Cmd
	events string

	mu     sync.Mutex
	output bytes.Buffer
}

const withPreview = "--skip-preview=false"

// command is what to run, with the file in which the engine will log its events.
type command struct {
	args, env []string
	events    string
}

// command adds to up, refresh, destroy and import the flags that skip the preview and the question.
func (s *Stack) command(args []string) command {
	c := command{args: slices.Clone(args), env: slices.Clone(s.Env)}
	changes := slices.Contains([]string{"up", "refresh", "destroy", "import"}, args[0])
	if changes {
		c.args = append(c.args, "--yes")
	}
	if changes && !slices.Contains(args, withPreview) {
		c.args = append(c.args, "--skip-preview")
	}
	if changes || args[0] == "preview" {
		c.events = filepath.Join(s.t.TempDir(), "events")
		c.args = append(c.args, "--event-log", c.events)
		c.env = append(c.env, "PULUMI_DEBUG_COMMANDS=true")
	}
	return c
}

// Start runs the CLI in the background.
func (s *Stack) Start(args ...string) *Process {
	s.t.Helper()
	c := s.command(args)
	p := &Process{stack: s, events: c.events, cmd: pulumi(s.Dir, c.env, c.args...)}
	p.cmd.Stdout, p.cmd.Stderr = p, p
	require.NoError(s.t, p.cmd.Start())
	s.t.Cleanup(func() { _ = p.cmd.Process.Kill() })
	return p
}

func (p *Process) Write(chunk []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(chunk)
}

// Output returns what the command has printed so far.
func (p *Process) Output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// AwaitOutput waits until the command has printed text.
func (p *Process) AwaitOutput(text string) {
	p.stack.t.Helper()
	printed := false
	defer func() {
		if !printed {
			p.stack.t.Log(p.Output())
		}
	}()
	Eventually(p.stack.t, "pulumi prints "+text, func() bool { return strings.Contains(p.Output(), text) })
	printed = true
}

// Interrupt presses Ctrl-C.
func (p *Process) Interrupt() { require.NoError(p.stack.t, p.cmd.Process.Signal(os.Interrupt)) }

// Wait waits for the command to end.
func (p *Process) Wait() Result {
	err := p.cmd.Wait()
	return p.stack.result(p.Output(), err, p.events)
}

func (s *Stack) result(output string, err error, eventLog string) Result {
	result := Result{Output: output, Err: err, Steps: map[string][]string{}, Outputs: map[string]map[string]any{}}
	events, _ := os.ReadFile(eventLog)
	for line := range bytes.Lines(events) {
		var event struct {
			ResourcePreEvent struct {
				Metadata struct{ Op, URN, Type string }
			}
			ResOutputsEvent struct {
				Metadata struct {
					URN string
					New struct{ Outputs map[string]any }
				}
			}
			DiagnosticEvent struct{ Message, Severity string }
		}
		require.NoError(s.t, json.Unmarshal(line, &event))
		step := event.ResourcePreEvent.Metadata
		if strings.HasPrefix(step.Type, "nomad:") && step.Op != "same" && step.Op != "refresh" {
			result.Steps[nameOf(step.URN)] = append(result.Steps[nameOf(step.URN)], step.Op)
		}
		if done := event.ResOutputsEvent.Metadata; done.URN != "" {
			result.Outputs[nameOf(done.URN)] = done.New.Outputs
		}
		if message := event.DiagnosticEvent.Message; message != "" && event.DiagnosticEvent.Severity != "debug" {
			result.Messages = append(result.Messages, strings.TrimSpace(message))
		}
	}
	return result
}

func nameOf(urn string) string { return urn[strings.LastIndex(urn, "::")+2:] }

// Try runs a command, whatever comes of it. It starts the CLI only for one that cannot run in process.
func (s *Stack) Try(args ...string) Result {
	s.t.Helper()
	if s.needsCLI(args) {
		return s.Start(args...).Wait()
	}
	c := s.command(args)
	output, err := runInProcess(s.Dir, c.env, c.args)
	return s.result(output, err, c.events)
}

// Run runs a command, which must succeed.
func (s *Stack) Run(args ...string) Result {
	s.t.Helper()
	result := s.Try(args...)
	require.NoError(s.t, result.Err, "pulumi %s:\n%s", args, result.Output)
	return result
}

// Fail runs a command, which must fail without showing Go's internals.
func (s *Stack) Fail(args ...string) Result {
	s.t.Helper()
	result := s.Try(args...)
	require.Error(s.t, result.Err, "pulumi %s succeeded:\n%s", args, result.Output)
	shown := result.Output
	if os.Getenv(cliVariable) == "pulumi-old" {
		// That engine puts these words before every error that comes with a state.
		shown = strings.ReplaceAll(shown, "1 error occurred", "")
	}
	require.NotRegexp(s.t, `panic|goroutine |\.go:\d|rpc error: code|error occurred|x509:|dial tcp|context (deadline|canceled)`, shown)
	return result
}

// Up updates the stack.
func (s *Stack) Up(flags ...string) Result {
	s.t.Helper()
	return s.Run(append([]string{"up"}, flags...)...)
}

// UpAfterPreview is a plain `pulumi up`. The Steps are those of the update.
func (s *Stack) UpAfterPreview(flags ...string) Result {
	s.t.Helper()
	return s.Up(append([]string{withPreview}, flags...)...)
}

// Preview shows the detailed diff.
func (s *Stack) Preview(flags ...string) Result {
	s.t.Helper()
	return s.Run(append([]string{"preview", "--diff"}, flags...)...)
}

// Refresh refreshes the stack.
func (s *Stack) Refresh(flags ...string) Result {
	s.t.Helper()
	return s.Run(append([]string{"refresh"}, flags...)...)
}

// Destroy destroys the stack.
func (s *Stack) Destroy(flags ...string) Result {
	s.t.Helper()
	return s.Run(append([]string{"destroy"}, flags...)...)
}

// Steady requires a preview with no changes to a stack that has resources. Pass "--refresh" to refresh in the same command.
func (s *Stack) Steady(flags ...string) Result {
	s.t.Helper()
	require.NotEmpty(s.t, s.State(), "a stack with no resources is always steady")
	result := s.Preview(flags...)
	require.Empty(s.t, result.Steps, result.Output)
	return result
}

// Import names an object to import.
type Import struct {
	Type string `json:"type"`
	Name string `json:"name"`
	ID   string `json:"id"`
}

// Import imports objects, unprotected, and makes the code that the CLI prints the stack's program.
func (s *Stack) Import(objects ...Import) Result {
	s.t.Helper()
	list, err := json.Marshal(map[string]any{"resources": objects})
	require.NoError(s.t, err)
	out := filepath.Join(s.t.TempDir(), "imported.yaml")
	result := s.Run("import", "--protect=false", "--file", s.WriteFile("import.json", string(list)), "--out", out)
	code, err := os.ReadFile(out)
	require.NoError(s.t, err, result.Output)
	s.Program(string(code))
	return result
}
