// Package command runs other programs for the scripts, with errors that say what failed and why.
package command

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	// gracePeriod is how long an interrupted program has to clean up before it is killed.
	gracePeriod = 30 * time.Second
	// reportedLines is how much of a failed program's output an error repeats.
	reportedLines = 40
)

// Main runs a script, whose context ends on Ctrl-C so that its deferred clean-up still runs.
func Main(script func(context.Context) error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := script(ctx)
	interrupted := ctx.Err() != nil
	stop()
	switch {
	case err == nil:
	case interrupted:
		fmt.Fprintln(os.Stderr, "Interrupted.")
		os.Exit(130)
	default:
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

// Runner runs programs in a folder, with additions to this process's environment.
type Runner struct {
	Dir string
	Env []string
}

// In returns a runner for a folder.
func In(dir string) Runner { return Runner{Dir: dir} }

// With returns a runner that also sets the given NAME=value pairs.
func (r Runner) With(env ...string) Runner {
	return Runner{Dir: r.Dir, Env: append(append([]string{}, r.Env...), env...)}
}

// Command prepares a program, which is interrupted when the context ends.
func (r Runner) Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = r.Dir
	cmd.Env = append(cmd.Environ(), r.Env...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = gracePeriod
	return cmd
}

// Output runs a program quietly and returns its standard output, trimmed, even if it fails.
func (r Runner) Output(ctx context.Context, name string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := r.Command(ctx, name, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", label(name, args), err, tail(stdout.String()+stderr.String()))
	}
	return strings.TrimSpace(stdout.String()), err
}

// Run runs a program quietly.
func (r Runner) Run(ctx context.Context, name string, args ...string) error {
	_, err := r.Output(ctx, name, args...)
	return err
}

// Show runs a program with its output on this process's.
func (r Runner) Show(ctx context.Context, name string, args ...string) error {
	cmd := r.Command(ctx, name, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", label(name, args), err)
	}
	return nil
}

// label leaves out the later arguments, where a URL might hold a password.
func label(name string, args []string) string {
	return strings.Join(append([]string{filepath.Base(name)}, args[:min(1, len(args))]...), " ")
}

func tail(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-reportedLines):], "\n")
}
