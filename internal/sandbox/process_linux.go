package sandbox

import (
	"os"
	"slices"
	"strings"
	"syscall"
)

// detached keeps the terminal's Ctrl-C from an agent, which is stopped in order instead, and still
// ends it when its parent dies.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGINT}
}

// unmountUnder removes the mounts that a client leaves in its tasks' folders.
func unmountUnder(dir string) {
	table, _ := os.ReadFile("/proc/self/mounts")
	for _, line := range slices.Backward(strings.Split(string(table), "\n")) {
		if fields := strings.Fields(line); dir != "" && len(fields) > 1 && strings.HasPrefix(fields[1], dir+"/") {
			_ = syscall.Unmount(fields[1], syscall.MNT_DETACH)
		}
	}
}
