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
			case <-time.After(100 * time.Millisecond):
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
