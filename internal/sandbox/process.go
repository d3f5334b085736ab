package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const (
	startTimeout = 3 * time.Minute
	stopTimeout  = 30 * time.Second
)

// process is a server that runs in the background and logs to a file.
type process struct {
	name, logPath string
	running       *os.Process
	exited        chan struct{}
}

func startProcess(logPath string, env []string, program string, args ...string) (*process, error) {
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = append(Environ(), env...), log, log, detached()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{name: filepath.Base(program), logPath: logPath, running: cmd.Process, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

// await polls until done says yes. Its error holds the end of the log.
func (p *process) await(ctx context.Context, done func() bool) error {
	for !done() {
		select {
		case <-p.exited:
			return fmt.Errorf("%s exited:\n%s", p.name, p.logTail())
		case <-ctx.Done():
			return fmt.Errorf("%s did not become ready (%w):\n%s", p.name, ctx.Err(), p.logTail())
		case <-time.After(150 * time.Millisecond):
		}
	}
	return nil
}

func (p *process) logTail() string {
	log, _ := os.ReadFile(p.logPath)
	return string(log[max(0, len(log)-2000):])
}

// Kill ends the server at once, as a crash would.
func (p *process) Kill() {
	_ = p.running.Kill()
	<-p.exited
}

// stop ends the server in good order. It does nothing for one that never started.
func (p *process) stop() {
	if p == nil {
		return
	}
	_ = p.running.Signal(os.Interrupt)
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		p.Kill()
	}
}
