// Command demo deploys examples/demo to a private Nomad, changes it and destroys it. The cluster
// and the Pulumi state are its own, and are gone when it ends.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/internal/worktree"
)

const firstGreeting, secondGreeting = "Hello from Nomad", "Hello again, from an updated job"

// tools is the folder in bin/ that scripts/demo-tools.sh fills.
const tools = "demo-tools/"

// demo is a copy of the example, with the environment of its private Pulumi and Nomad.
type demo struct {
	dir, cli string
	env      []string
	port     string
}

func main() { command.Main(run) }

func run(ctx context.Context) (err error) {
	// The interpreter itself, as a version manager's shim may not work inside a task.
	python, err := command.Runner{}.Output(ctx, "python3", "-c", "import sys; print(sys.executable)")
	if err != nil {
		return fmt.Errorf("the demo's job serves its page with Python 3, so put python3 on the PATH: %w", err)
	}
	scratch, err := os.MkdirTemp("", "pulumi-nomad-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	d, err := prepare(scratch)
	if err != nil {
		return err
	}

	announce("Starting a private Nomad on loopback (the whole demo takes about half a minute)")
	agent, err := sandbox.StartAgent(ctx, sandbox.AgentConfig{Program: tools + "nomad"})
	if err != nil {
		return clientCannotRun(err)
	}
	defer func() {
		announce("Stopping Nomad and removing its files")
		agent.Stop()
	}()
	if err := tryATask(ctx, agent, python); err != nil {
		return clientCannotRun(err)
	}
	fmt.Println("Nomad is at", agent.Address)
	d.env = append(d.env, agent.Env()...)
	return d.play(ctx, python)
}

func prepare(scratch string) (*demo, error) {
	p, err := project.Load()
	if err != nil {
		return nil, err
	}
	d := &demo{dir: filepath.Join(scratch, "project"), cli: p.Path("bin", tools+"pulumi")}
	programs := sandbox.Programs{CLI: tools + "pulumi", YAMLHost: tools + "pulumi-language-yaml"}
	if d.env, err = programs.Env(scratch); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	d.port = fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
	// Only these two, as a stack's settings left in the example could name the user's own cluster.
	return d, errors.Join(listener.Close(), worktree.Mirror(p.Path("examples/demo"), d.dir, []string{"Pulumi.yaml", "web.nomad.hcl"}))
}

func (d *demo) play(ctx context.Context, python string) error {
	pulumi := func(args ...string) func() error { return func() error { return d.pulumi(ctx, args...) } }
	page := func(greeting string) func() error { return func() error { return d.fetch(ctx, greeting) } }
	for _, step := range []struct {
		title string
		do    func() error
	}{
		{"Making a stack of examples/demo, with its state in a scratch folder", pulumi("stack", "init", "demo")},
		{"Deploying the job, and waiting until it is healthy", pulumi("up", "--yes", "--skip-preview",
			"--config", "port="+d.port, "--config", "python="+python, "--config", "greeting="+firstGreeting)},
		{"Fetching the page", page(firstGreeting)},
		{"Changing the greeting", pulumi("config", "set", "greeting", secondGreeting)},
		{"Previewing what Nomad will do", pulumi("preview", "--diff")},
		{"Updating the job", pulumi("up", "--yes", "--skip-preview")},
		{"Fetching the page again", page(secondGreeting)},
		{"Destroying the stack", pulumi("destroy", "--yes", "--skip-preview", "--remove")},
	} {
		announce(step.title)
		if err := step.do(); err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) pulumi(ctx context.Context, args ...string) error {
	fmt.Println("$ pulumi", shellWords(args))
	cmd := command.In(d.dir).Command(ctx, d.cli, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = d.env, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("pulumi %s: %w", args[0], err)
	}
	return nil
}

func (d *demo) fetch(ctx context.Context, greeting string) error {
	url := "http://127.0.0.1:" + d.port + "/"
	fmt.Println("GET", url)
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	page, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return err
	}
	fmt.Print(string(page))
	if !strings.Contains(string(page), greeting) {
		return fmt.Errorf("the page does not say %q", greeting)
	}
	return nil
}

func announce(title string) { fmt.Printf("\n==> %s\n", title) }

func shellWords(args []string) string {
	words := make([]string, len(args))
	for i, word := range args {
		if strings.Contains(word, " ") {
			word = "'" + word + "'"
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}
