package histories_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/pkg/v3/display"
	"github.com/pulumi/pulumi/pkg/v3/engine"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy/deploytest"
	"github.com/pulumi/pulumi/pkg/v3/util/cancel"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

type operation func(engine.UpdateInfo, *engine.Context, engine.UpdateOptions, bool) (*deploy.Plan, display.ResourceChanges, error)

// command is one run of Pulumi's engine, as with --skip-preview and --parallel=1, so that its requests
// come in the same order each time. It is the engine's SnapshotManager too.
type command struct {
	operation operation
	options   engine.UpdateOptions
	project   string
	stack     string
	settings  config.Map
	state     *deploy.Snapshot
	program   deploytest.ProgramFunc
	launcher  launcher
	// began and ended hear of each step, until the command is killed. said is what the provider has printed in between.
	began func(deploy.Step)
	ended func(step deploy.Step, stored bool, said string)

	output transcript

	mu        sync.Mutex
	journal   engine.JournalEntries
	providers []running
	killed    bool
	stateErr  error
}

// run leaves the new state in c.state. It returns the command's own failure, and then that of the test.
func (c *command) run() (failure, err error) {
	sink := diag.DefaultSink(&c.output, &c.output, diag.FormatOptions{Color: colors.Never})
	quiet := diag.DefaultSink(io.Discard, io.Discard, diag.FormatOptions{Color: colors.Never})
	version := semver.MustParse(pluginVersion)
	options := c.options
	options.Parallel, options.SkipPluginPreInstall = 1, true
	options.Host = deploytest.NewPluginHost(sink, quiet, deploytest.NewLanguageRuntime(c.program),
		deploytest.NewProviderLoaderWithHost("nomad", version, c.load),
		deploytest.NewProviderLoader(failingType.Package(), version, loadFailing))

	events, drained := make(chan engine.Event), make(chan struct{})
	go func() {
		defer close(drained)
		for event := range events {
			if message, ok := event.Payload().(engine.DiagEventPayload); ok && message.Severity == diag.Error {
				_, _ = fmt.Fprint(&c.output, "error: ", colors.Never.Colorize(message.Message))
			}
		}
	}()
	cancellation, source := cancel.NewContext(context.Background())
	defer source.Terminate()
	c.state = copyOf(c.state)
	_, _, failure = c.operation(engine.UpdateInfo{
		Root:    "/",
		Project: &workspace.Project{Name: tokens.PackageName(c.project), Runtime: workspace.NewProjectRuntimeInfo("test", nil)},
		Target:  &deploy.Target{Name: tokens.MustParseStackName(c.stack), Config: c.settings, Decrypter: config.NopDecrypter, Snapshot: c.state},
	}, &engine.Context{Cancel: cancellation, Events: events, SnapshotManager: c}, options, false)
	close(events)
	<-drained
	for _, p := range c.providers {
		p.end()
	}
	_ = options.Host.Close()
	c.save()
	c.release()
	return failure, c.stateErr
}

// release does what the engine leaves to the end of its process. It keeps a port open for each
// deployment, and a goroutine that refers to the command.
func (c *command) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.journal) > 0 {
		_ = c.journal[0].Step.Deployment().Close()
	}
	c.journal, c.providers = nil, nil
}

func (c *command) load(host plugin.Host) (plugin.Provider, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.killed {
		return nil, errors.New("killed")
	}
	p, err := c.launcher.launch(host.ServerAddr())
	if err != nil {
		c.stateErr = err
		return nil, err
	}
	c.providers = append(c.providers, p)
	return p.Provider, nil
}

// kill keeps the state as it is now, and ends the plugins. What the engine does from then on has no effect.
func (c *command) kill() {
	c.save()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.killed = true
	for _, p := range c.providers {
		p.kill()
	}
}

func (c *command) save() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.killed {
		state, err := c.journal.Snap(c.state)
		c.state, c.stateErr = copyOf(state), errors.Join(c.stateErr, err)
	}
}

// copyOf drops the pending operations, as a user does after a kill.
func copyOf(state *deploy.Snapshot) *deploy.Snapshot {
	if state == nil {
		return nil
	}
	copied := &deploy.Snapshot{Manifest: state.Manifest}
	for _, stored := range state.Resources {
		copied.Resources = append(copied.Resources, stored.Copy())
	}
	return copied
}

// record tells whether the command is still alive.
func (c *command) record(kind engine.TestJournalEntryKind, step deploy.Step) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.journal = append(c.journal, engine.TestJournalEntry{Kind: kind, Step: step})
	return !c.killed
}

func (c *command) BeginMutation(step deploy.Step) (engine.SnapshotMutation, error) {
	if c.record(engine.TestJournalEntryBegin, step) {
		c.began(step)
	}
	return mutation{c, len(c.output.String())}, nil
}

func (c *command) RegisterResourceOutputs(deploy.Step) error { return nil }
func (c *command) Write(*deploy.Snapshot) error              { return nil }
func (c *command) RebuiltBaseState() error                   { return nil }
func (c *command) Close() error                              { return nil }

type mutation struct {
	command *command
	// outputBefore is the length of the command's output when the step began.
	outputBefore int
}

func (m mutation) End(step deploy.Step, stored bool) error {
	kind := engine.TestJournalEntryFailure
	if stored {
		kind = engine.TestJournalEntrySuccess
	}
	if c := m.command; c.record(kind, step) {
		c.ended(step, stored, c.output.String()[m.outputBefore:])
	}
	return nil
}

// transcript is a command's output, which the engine and the providers write at once.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(more []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(more)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// failingType is a resource of another provider, whose create always fails.
const failingType tokens.Type = "failing:index:Resource"

func loadFailing() (plugin.Provider, error) {
	return &deploytest.Provider{CreateF: func(context.Context, plugin.CreateRequest) (plugin.CreateResponse, error) {
		return plugin.CreateResponse{Status: resource.StatusOK}, errors.New("the dependency has failed")
	}}, nil
}
