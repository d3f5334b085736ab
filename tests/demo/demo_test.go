//go:build unix

// Package demo tests what `make demo` runs.
package demo

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

// prepare gives the demo a user whose own cluster and Pulumi state must stay untouched, and requires
// in the end that it left no file.
func prepare(t *testing.T) *exec.Cmd {
	t.Parallel()
	usersCluster := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the user's own cluster was sent %s %s", r.Method, r.URL)
	}))
	t.Cleanup(usersCluster.Close)
	// Not t.TempDir, whose path is too long for the sockets under it.
	files, err := os.MkdirTemp("", "demo")
	require.NoError(t, err)
	t.Cleanup(func() {
		left, _ := os.ReadDir(files)
		require.NoError(t, os.RemoveAll(files))
		require.Empty(t, left)
	})
	return command.Runner{}.With("NOMAD_ADDR="+usersCluster.URL, "PULUMI_BACKEND_URL="+usersCluster.URL,
		"PULUMI_HOME="+files+"/pulumi", "TMPDIR="+files).Command(t.Context(), program.Built(t, "demo"))
}

func requireNothingListens(t *testing.T, output string) {
	addresses := regexp.MustCompile(`http://(127\.0\.0\.1:\d+)`).FindAllStringSubmatch(output, -1)
	require.GreaterOrEqual(t, len(addresses), 2, "Nomad's and the page's, in:\n%s", output)
	for _, address := range addresses {
		_, err := net.Dial("tcp", address[1])
		require.Error(t, err, "%s is still served", address[1])
	}
}

func TestTheDemoServesChangesAndRemovesAPage(t *testing.T) {
	output, err := prepare(t).CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Regexp(t, "(?s)<h1>Hello from Nomad</h1>.*1 to update.*<h1>Hello again, from an updated job</h1>.*deleted", string(output))
	requireNothingListens(t, string(output))
}

func TestCtrlCLeavesNothingBehind(t *testing.T) {
	demo := prepare(t)
	demo.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdout, err := demo.StdoutPipe()
	require.NoError(t, err)
	demo.Stderr = demo.Stdout
	require.NoError(t, demo.Start())

	var output strings.Builder
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		output.WriteString(lines.Text() + "\n")
		// The job is running by now, and the provider is at work on it.
		if strings.Contains(lines.Text(), "nomad:index:Job web updating") {
			require.NoError(t, syscall.Kill(-demo.Process.Pid, syscall.SIGINT))
			break
		}
	}
	_, _ = io.Copy(&output, stdout)
	require.EqualError(t, demo.Wait(), "exit status 130", output.String())
	requireNothingListens(t, output.String())
}

// The fault is injected: the interpreter that the trial task is to run does not exist.
func TestAClientThatCannotRunTasksIsExplained(t *testing.T) {
	demo := prepare(t)
	path := t.TempDir()
	require.NoError(t, os.WriteFile(path+"/python3", []byte("#!/bin/sh\necho /absent/python3\n"), 0o700))
	demo.Env = append(demo.Env, "PATH="+path+":"+os.Getenv("PATH"))
	output, err := demo.CombinedOutput()
	require.EqualError(t, err, "exit status 1", "%s", output)
	require.Regexp(t, "(?s)/absent/python3.*Nomad's client cannot run tasks here.*(sudo bin/demo|--privileged)", string(output))
}
