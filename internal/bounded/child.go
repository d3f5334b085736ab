package bounded

import (
	"bytes"
	"encoding/gob"
	"os"
	"os/exec"
	"strings"
)

// child is the parent's handle on a child process.
type child struct {
	cmd      *exec.Cmd
	requests *gob.Encoder
	replies  *gob.Decoder
	output   *os.File
	exited   chan struct{}
	// stderr is read only once the child has exited.
	stderr bytes.Buffer
}

func startChild(argument string) (*child, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// Not StdoutPipe, which Wait would close before the last mark is read.
	output, childsEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = childsEnd.Close() }()
	c := &child{cmd: exec.Command(program, argument), output: output, exited: make(chan struct{})}
	// One thread works, and one is free for the watchdog and the garbage collector.
	c.cmd.Env = []string{"GOMAXPROCS=2"}
	c.cmd.Stdout, c.cmd.Stderr = childsEnd, &c.stderr
	input, err := c.cmd.StdinPipe()
	if err == nil {
		err = c.cmd.Start()
	}
	if err != nil {
		_ = output.Close()
		return nil, err
	}
	c.requests, c.replies = gob.NewEncoder(input), gob.NewDecoder(output)
	go func() {
		_ = c.cmd.Wait()
		close(c.exited)
	}()
	return c, nil
}

func (c *child) running() bool {
	select {
	case <-c.exited:
		return false
	default:
		return true
	}
}

func (c *child) kill() { _ = c.cmd.Process.Kill() }

// end kills the child unless it has exited by itself, and waits for it.
func (c *child) end() {
	c.kill()
	<-c.exited
	_ = c.output.Close()
}

// ranOutOfMemory also knows the words of Go's runtime, which gives up by itself on one huge allocation.
func (c *child) ranOutOfMemory() bool {
	stderr := c.stderr.String()
	return c.cmd.ProcessState.ExitCode() == exitMemory ||
		strings.Contains(stderr, "out of memory") || strings.Contains(stderr, "cannot allocate memory")
}

func (c *child) ranOutOfTime() bool { return c.cmd.ProcessState.ExitCode() == exitTime }

// wasKilled goes by the status -1, which Go gives a process that a signal has ended.
func (c *child) wasKilled() bool { return c.cmd.ProcessState.ExitCode() == -1 }
