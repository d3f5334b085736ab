package bounded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	startedWith = fmt.Sprint(os.Args[1:], os.Environ())
	sample      = New("sample", Limits{Memory: 96 << 20, CPU: time.Minute}, act)
	hasty       = New("hasty", Limits{Memory: 96 << 20, CPU: 400 * time.Millisecond}, act)
)

func init() {
	sample.Serve()
	hasty.Serve()
}

func descend(depth int) int { return descend(depth+1) + 1 } //nolint:staticcheck // endless on purpose

func act(what string, mark func(string)) (string, error) {
	mark("at " + what)
	switch what {
	case "hoard":
		var kept []string
		for range 1024 {
			kept = append(kept, strings.Repeat("x", 1<<20))
		}
		return kept[0][:1], nil
	case "litter":
		total := 0
		for range 400 {
			total += len(strings.Repeat("x", 1<<20))
		}
		return strconv.Itoa(total >> 20), nil
	case "one huge allocation":
		return strings.Repeat("x", 1e13), nil
	case "recurse":
		return strconv.Itoa(descend(0)), nil
	case "spin":
		for start := time.Now(); time.Since(start) < time.Minute; {
		}
	case "sleep":
		time.Sleep(5 * time.Minute)
	case "panic":
		panic("hunter2")
	case "get killed":
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		time.Sleep(time.Minute)
	case "fail":
		return "", errors.New("it failed")
	case "pid":
		return strconv.Itoa(os.Getpid()), nil
	case "started with":
		return startedWith, nil
	case "surroundings":
		content, err := os.ReadFile("file")
		return string(content) + os.Getenv("BOUNDED_SECRET"), err
	}
	return what, nil
}

func TestResultsArriveByteForByteFromManyCallers(t *testing.T) {
	pool := new(Pool)
	var callers sync.WaitGroup
	for i := range 50 {
		callers.Go(func() {
			want := fmt.Sprint("\xff\x00e\u0301", i)
			got, err := sample.Run(t.Context(), pool, want)
			assert.NoError(t, err)
			assert.Equal(t, want, got)
		})
	}
	callers.Wait()
	_, err := sample.Run(t.Context(), pool, "fail")
	require.EqualError(t, err, "it failed")
}

func TestARunawayIsStoppedAndTheNextCallWorks(t *testing.T) {
	pool := new(Pool)
	for _, c := range []struct {
		task        *Task[string, string]
		what, limit string
	}{
		{sample, "hoard", "96 MiB of memory"},
		{sample, "one huge allocation", "96 MiB of memory"},
		{sample, "recurse", "96 MiB of memory"},
		{hasty, "spin", "400ms of processor time"},
		{hasty, "sleep", (patience * hasty.limits.CPU).String()},
	} {
		t.Run(c.what, func(t *testing.T) {
			t.Parallel()
			_, err := c.task.Run(t.Context(), pool, c.what)
			require.Equal(t, &Exceeded{Limit: c.limit, Mark: "at " + c.what}, err)
			got, err := sample.Run(t.Context(), pool, "next")
			require.NoError(t, err)
			require.Equal(t, "next", got)
		})
	}
}

func TestGarbageDoesNotCount(t *testing.T) {
	pool := new(Pool)
	got, err := sample.Run(t.Context(), pool, "litter")
	require.NoError(t, err)
	require.Equal(t, "400", got)
}

func TestAPanicIsNotQuoted(t *testing.T) {
	pool := new(Pool)
	_, err := sample.Run(t.Context(), pool, "panic")
	require.Same(t, ErrCrashed, err)
}

// The child sends itself the signal that the kernel would.
func TestAKilledChildNamesTheLikelyCause(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no signals, and fails an allocation over a container's limit")
	}
	_, err := sample.Run(t.Context(), new(Pool), "get killed")
	require.Regexp(t, "was killed, most likely .*memory.* may take 96 MiB: give Pulumi more memory", err.Error())
	require.ErrorContains(t, killed(256<<20, 512<<20), "by its container's memory limit of 256 MiB")
}

func TestTheNumberOfChildrenFollowsTheContainersLimit(t *testing.T) {
	const gibibyte = 1 << 30
	for _, c := range []struct {
		cores     int
		container int64
		want      int
	}{{2, 0, 2}, {16, 0, 4}, {16, gibibyte / 4, 1}, {16, gibibyte, 1}, {16, 3 * gibibyte, 3}, {16, 64 * gibibyte, 4}, {2, 64 * gibibyte, 2}} {
		require.Equal(t, c.want, mostChildren(c.cores, c.container, gibibyte/2), "%+v", c)
	}
}

func TestACallEndsWithItsContext(t *testing.T) {
	pool := new(Pool)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := sample.Run(ctx, pool, "sleep")
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestAChildIsReusedAndReplacedOnceKilled(t *testing.T) {
	pool := new(Pool)
	pid := func() string {
		got, err := sample.Run(t.Context(), pool, "pid")
		require.NoError(t, err)
		return got
	}
	first := pid()
	require.Equal(t, first, pid())
	idle := <-pool.of(sample.argument(), sample.limits).idle
	idle.kill()
	<-idle.exited
	pool.of(sample.argument(), sample.limits).idle <- idle
	require.NotEqual(t, first, pid())
}

func TestTheCallersSurroundingsArriveThroughThePipe(t *testing.T) {
	pool := new(Pool)
	for _, secret := range []string{"hunter2", "hunter3"} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "file"), []byte(dir), 0o600))
		t.Chdir(dir)
		t.Setenv("BOUNDED_SECRET", secret)
		got, err := sample.Run(t.Context(), pool, "surroundings")
		require.NoError(t, err)
		require.Equal(t, dir+secret, got)
	}
	got, err := sample.Run(t.Context(), pool, "started with")
	require.NoError(t, err)
	require.NotContains(t, got, "hunter")
}
