package harness

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
)

// Every stack has these names, in a backend of its own.
const (
	ProjectName = "test"
	StackName   = "dev"
)

const projectHeader = "name: " + ProjectName + "\nruntime: yaml\n"

// The programs are short-lived, so collecting their garbage often only costs time.
const lessGarbageCollection = "GOGC=400"

// Stack is a Pulumi YAML project with one stack.
type Stack struct {
	// Dir is the project's folder.
	Dir string
	// Env is the environment of its commands. Of two entries for a name, the later counts.
	Env []string

	t         testing.TB
	root      string
	alwaysCLI bool
}

// emptyStack is copied for each test, which saves a run of the CLI.
var emptyStack = sync.OnceValues(func() (string, error) {
	root, err := os.MkdirTemp("", "stack")
	if err != nil {
		return "", err
	}
	atExit(func() { _ = os.RemoveAll(root) })
	env, err := sandbox.PulumiEnv(root)
	if err != nil {
		return "", err
	}
	if err := writeFile(filepath.Join(projectDir(root), "Pulumi.yaml"), projectHeader); err != nil {
		return "", err
	}
	if output, err := pulumi(projectDir(root), env, "stack", "init", StackName).CombinedOutput(); err != nil {
		return "", fmt.Errorf("pulumi stack init: %w\n%s", err, output)
	}
	return root, nil
})

func projectDir(root string) string { return filepath.Join(root, "project") }

func pulumi(dir string, env []string, args ...string) *exec.Cmd {
	cli, err := sandbox.Bin(cmp.Or(os.Getenv(cliVariable), "pulumi"))
	cmd := exec.Command(cli, append([]string{"--non-interactive", "--color=never"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Err = dir, env, err
	return cmd
}

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}

// NewStack returns an empty stack. Until Env or the program names a cluster, its address is a
// socket that does not exist, so that no test can reach a Nomad at the default address.
func NewStack(t testing.TB) *Stack {
	t.Helper()
	notAUnitTest(t)
	template, err := emptyStack()
	require.NoError(t, err)
	root := t.TempDir()
	for _, dir := range []func(string) string{projectDir, sandbox.BackendDir} {
		require.NoError(t, os.CopyFS(dir(root), os.DirFS(dir(template))))
	}
	env, err := sandbox.PulumiEnv(root)
	require.NoError(t, err)
	env = append(env, "PULUMI_STACK="+StackName, lessGarbageCollection, "NOMAD_ADDR=unix://"+filepath.Join(root, "none"))
	return &Stack{Dir: projectDir(root), Env: env, t: t, root: root}
}

// Program replaces the program: YAML without name and runtime. With args it is a Printf format.
func (s *Stack) Program(program string, args ...any) {
	s.t.Helper()
	if len(args) > 0 {
		program = fmt.Sprintf(program, args...)
	}
	s.WriteFile("Pulumi.yaml", projectHeader+program)
}

// WriteFile writes a file into the project, and returns its path.
func (s *Stack) WriteFile(name, content string) string {
	s.t.Helper()
	path := filepath.Join(s.Dir, name)
	require.NoError(s.t, writeFile(path, content))
	return path
}

// Setenv sets a variable for later commands.
func (s *Stack) Setenv(name, value string) { s.Env = append(s.Env, name+"="+value) }

// Configure sets a setting of the default provider, such as "retryTimeout", without running the CLI.
func (s *Stack) Configure(name string, value any) {
	s.t.Helper()
	file := "Pulumi." + StackName + ".yaml"
	text, err := os.ReadFile(filepath.Join(s.Dir, file))
	require.NoError(s.t, err)
	var settings struct {
		Salt   string         `yaml:"encryptionsalt"`
		Config map[string]any `yaml:"config"`
	}
	settings.Config = map[string]any{}
	require.NoError(s.t, yaml.Unmarshal(text, &settings))
	settings.Config["nomad:"+name] = value
	text, err = yaml.Marshal(settings)
	require.NoError(s.t, err)
	s.WriteFile(file, string(text))
}
