package harness

import (
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"
)

// Kill ends the command and all its plugins with SIGKILL, as a cancelled CI run does, and releases the
// stack's lock.
func (p *Process) Kill() {
	t := p.stack.t
	t.Helper()
	// Each plugin leads a process group of its own, so they are found by their parents.
	table, err := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=").Output()
	require.NoError(t, err)
	children := map[string][]string{}
	for line := range strings.Lines(string(table)) {
		ids := strings.Fields(line)
		children[ids[1]] = append(children[ids[1]], ids[0])
	}
	for family := []string{strconv.Itoa(p.cmd.Process.Pid)}; len(family) > 0; family = append(family[1:], children[family[0]]...) {
		id, err := strconv.Atoi(family[0])
		require.NoError(t, err)
		if process, err := os.FindProcess(id); err == nil {
			_ = process.Kill()
		}
	}
	require.Error(t, p.cmd.Wait(), "the command ended before it was killed:\n%s", p.Output())
	p.stack.Run("cancel", "--yes")
}
