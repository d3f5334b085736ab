// Package bounded runs a function under a cap on memory and time. Go can neither stop a goroutine
// nor recover from running out of memory, so the function runs in a child process: this same
// program, started again. All that the child learns goes through a pipe, never through its
// arguments or environment, which other processes can read.
package bounded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"
)

// patience is how many times its processor time a call may last, on a busy machine or a stuck disk.
const patience = 15 * slowdown

// Limits caps one call.
type Limits struct {
	// Memory is in bytes.
	Memory int64
	// CPU is processor time, so that a busy machine does not change the outcome.
	CPU time.Duration
}

// Exceeded is the error of a call that went over a limit.
type Exceeded struct {
	// Limit is in words, such as "512 MiB of memory".
	Limit string
	// Mark is the last that the function gave, if any.
	Mark string
}

func (e *Exceeded) Error() string { return "needs more than " + e.Limit }

// ErrCrashed stands for a panic. It leaves out the panic's text, which may quote a secret.
var ErrCrashed = errors.New("the evaluation ended unexpectedly")

// Func is the work to bound. It calls mark to say what it is about to do. In and Out travel as gob.
// It sees the caller's working directory and environment, and must not write to standard output.
type Func[In, Out any] func(in In, mark func(string)) (Out, error)

// Task is a function with its limits.
type Task[In, Out any] struct {
	name   string
	limits Limits
	work   Func[In, Out]
}

// New returns a task, whose name is unique in the program. Its package must call Serve in an init function.
func New[In, Out any](name string, limits Limits, work Func[In, Out]) *Task[In, Out] {
	return &Task[In, Out]{name, limits, work}
}

type request[In any] struct {
	In  In
	Dir string
	Env []string
}

// reply is a mark, until one is Done.
type reply[Out any] struct {
	Mark  string
	Done  bool
	Out   Out
	Error string
}

// Run calls the function in a child process of the pool. An error of the function arrives as its text.
func (t *Task[In, Out]) Run(ctx context.Context, pool *Pool, in In) (Out, error) {
	var none Out
	children := pool.of(t.argument(), t.limits)
	select {
	case children.turns <- struct{}{}:
		defer func() { <-children.turns }()
	case <-ctx.Done():
		return none, ctx.Err()
	}
	c, err := children.idleOrNew()
	if err != nil {
		return none, fmt.Errorf("cannot start a process for the evaluation: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, patience*t.limits.CPU)
	defer cancel()
	spare := context.AfterFunc(limited, c.kill)
	last, err := t.exchange(c, in)
	if spare() && err == nil {
		children.idle <- c
	} else {
		c.end()
	}
	switch {
	case err == nil && last.Error != "":
		return none, errors.New(last.Error)
	case err == nil:
		return last.Out, nil
	case ctx.Err() != nil:
		return none, ctx.Err()
	case limited.Err() != nil:
		return none, &Exceeded{(patience * t.limits.CPU).String(), last.Mark}
	case c.ranOutOfMemory():
		return none, &Exceeded{fmt.Sprintf("%d MiB of memory", t.limits.Memory>>20), last.Mark}
	case c.ranOutOfTime():
		return none, &Exceeded{t.limits.CPU.String() + " of processor time", last.Mark}
	case c.wasKilled():
		return none, killed(containerMemory(), t.limits.Memory)
	}
	return none, ErrCrashed
}

// killed explains a signal from outside, which is how the kernel enforces a container's limit.
func killed(container, perChild int64) error {
	cause := "because the machine or its container ran out of memory"
	if container > 0 {
		cause = fmt.Sprintf("by its container's memory limit of %d MiB", container>>20)
	}
	return fmt.Errorf("the process of the evaluation was killed, most likely %s. "+
		"An evaluation may take %d MiB: give Pulumi more memory, and run it again", cause, perChild>>20)
}

// exchange returns the last reply that arrived.
func (t *Task[In, Out]) exchange(c *child, in In) (last reply[Out], err error) {
	dir, _ := os.Getwd() // a folder that is gone matters only to a function that reads files
	err = c.requests.Encode(request[In]{In: in, Dir: dir, Env: os.Environ()})
	for err == nil && !last.Done {
		var next reply[Out]
		if err = c.replies.Decode(&next); err == nil {
			last = next
		}
	}
	return last, err
}

// argument is what tells the program that it is this task's child.
func (t *Task[In, Out]) argument() string { return "--bounded-task=" + t.name }
