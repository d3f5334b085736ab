package bounded

import (
	"encoding/gob"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"time"
)

const (
	exitMemory = 70
	exitTime   = 71

	watchEvery = 5 * time.Millisecond
	// idleMemory is how much a child may hold on to between calls.
	idleMemory = 64 << 20
)

// Serve returns at once, unless this process is the task's child: then it answers calls until its
// parent is gone, and exits. Calling it from init makes it work in every program, tests included.
func (t *Task[In, Out]) Serve() {
	if len(os.Args) != 2 || os.Args[1] != t.argument() {
		return
	}
	// The collector works harder near the cap, so that garbage alone never reaches it.
	debug.SetMemoryLimit(t.limits.Memory / 4 * 3)
	requests, replies := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	send := func(r reply[Out]) {
		if replies.Encode(r) != nil {
			os.Exit(1)
		}
	}
	var env []string
	for {
		var r request[In]
		if requests.Decode(&r) != nil {
			os.Exit(0)
		}
		_ = os.Chdir(r.Dir)
		if !slices.Equal(env, r.Env) {
			env = r.Env
			replaceEnvironment(env)
		}
		stop := t.limits.enforce()
		out, err := t.work(r.In, func(mark string) { send(reply[Out]{Mark: mark}) })
		stop()
		done := reply[Out]{Done: true, Out: out}
		if err != nil {
			done = reply[Out]{Done: true, Error: err.Error()}
		}
		send(done)
		if memoryInUse() > idleMemory {
			debug.FreeOSMemory()
		}
	}
}

func replaceEnvironment(env []string) {
	os.Clearenv()
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value)
	}
}

// enforce ends the process when it goes over a limit before stop is called. The limits that
// operating systems offer differ on each, and macOS enforces none on memory.
func (l Limits) enforce() (stop func()) {
	deadline := processorTime() + slowdown*l.CPU
	stopped := make(chan struct{})
	go func() {
		for tick := time.Tick(watchEvery); ; {
			select {
			case <-stopped:
				return
			case <-tick:
			}
			switch {
			case memoryInUse() > l.Memory:
				os.Exit(exitMemory)
			case processorTime() > deadline:
				os.Exit(exitTime)
			}
		}
	}()
	return func() { stopped <- struct{}{} }
}

// memoryInUse counts an allocation as soon as it is made, before its pages are touched.
func memoryInUse() int64 {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
