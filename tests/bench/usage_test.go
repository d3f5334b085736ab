package bench_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// usage is the most that a plugin has held at once.
type usage struct {
	megabytes float64
	// sockets counts the few to the engine with those to Nomad.
	sockets int
	cpu     time.Duration
}

// cost is what some work took, of the clock and of the processors. agents is Nomad's part of cpu.
type cost struct{ wall, cpu, agents time.Duration }

// costOf counts the processor time of the Pulumi commands that end during work, with their plugins, and of the agents.
func costOf(work func()) cost {
	spent := func() (commands, agents time.Duration) {
		_, commands = processorTime("self")
		for _, agent := range children("self", "nomad") {
			own, _ := processorTime(agent)
			agents += own
		}
		return commands, agents
	}
	commandsBefore, agentsBefore := spent()
	wall := timed(work)
	commands, agents := spent()
	return cost{wall, commands - commandsBefore + agents - agentsBefore, agents - agentsBefore}
}

// processorTime returns that of a process, and that of its children that have ended.
func processorTime(process string) (own, ofChildren time.Duration) {
	stat, _ := os.ReadFile(filepath.Join("/proc", process, "stat"))
	_, afterName, _ := strings.Cut(string(stat), ") ")
	fields := strings.Fields(afterName)
	if len(fields) < 15 {
		return 0, 0
	}
	ticks := func(i int) time.Duration {
		count, _ := strconv.Atoi(fields[i])
		return time.Duration(count) * 10 * time.Millisecond
	}
	return ticks(11) + ticks(12), ticks(13) + ticks(14)
}

var peakResident = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// watchPlugins samples, in Linux's /proc, the plugins that this process's commands start. The
// function that it returns ends the watch.
func watchPlugins(b *testing.B) func() usage {
	var peak usage
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stop:
				return
			case <-time.After(50 * time.Millisecond):
				peak.sample()
			}
		}
	}()
	return func() usage {
		close(stop)
		<-stopped
		require.Positive(b, peak.megabytes, "no plugin was seen in /proc; this benchmark needs Linux")
		return peak
	}
}

func (u *usage) sample() {
	for _, cli := range children("self", "pulumi") {
		// The kernel cuts a program's name short.
		for _, plugin := range children(cli, pluginName[:15]) {
			status, _ := os.ReadFile(filepath.Join("/proc", plugin, "status"))
			if match := peakResident.FindSubmatch(status); match != nil {
				kilobytes, _ := strconv.ParseFloat(string(match[1]), 64)
				u.megabytes = max(u.megabytes, kilobytes*1024/1e6)
			}
			cpu, _ := processorTime(plugin)
			u.cpu = max(u.cpu, cpu)
			sockets := 0
			files, _ := filepath.Glob(filepath.Join("/proc", plugin, "fd", "*"))
			for _, file := range files {
				if target, _ := os.Readlink(file); strings.HasPrefix(target, "socket:") {
					sockets++
				}
			}
			u.sockets = max(u.sockets, sockets)
		}
	}
}

func children(process, name string) []string {
	var found []string
	lists, _ := filepath.Glob(filepath.Join("/proc", process, "task", "*", "children"))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(text)) {
			if command, _ := os.ReadFile(filepath.Join("/proc", child, "comm")); strings.TrimSpace(string(command)) == name {
				found = append(found, child)
			}
		}
	}
	return found
}
