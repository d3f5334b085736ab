package program

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// Stack is a stack of a copy of a project.
type Stack struct {
	*harness.Stack
	bin       string
	hostFlags []string
}

var projectName = regexp.MustCompile(`(?m)^name: .*`)

// Open copies the project in dir, gives it this checkout's SDK, and makes a stack of it on the
// cluster. The program's environment also gets env.
func Open(t testing.TB, cluster *harness.Cluster, dir string, env ...string) *Stack {
	t.Helper()
	s := &Stack{Stack: cluster.Stack(t, ""), bin: Checkout(t).Path("bin")}
	var settings struct{ Runtime any }
	for _, name := range sourceFiles(t, dir) {
		content, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		if name == "Pulumi.yaml" {
			require.NoError(t, yaml.Unmarshal(content, &settings))
			content = projectName.ReplaceAll(content, []byte("name: "+harness.ProjectName))
		}
		s.WriteFile(name, string(content))
	}
	if withOptions, ok := settings.Runtime.(map[string]any); ok {
		settings.Runtime = withOptions["name"]
	}

	var launch Launcher
	switch settings.Runtime {
	case "yaml":
		return s
	case "python":
		require.NoError(t, sandbox.InstallLanguageHost(filepath.Dir(s.Dir), "python"))
		// A project either names the environment that `pulumi install` would make, or takes the Python that it is given.
		require.NoError(t, os.Symlink(Built(t, "sdk-python"), filepath.Join(s.Dir, "venv")))
		s.Setenv("PULUMI_PYTHON_CMD", filepath.Join(s.Dir, "venv/bin/python"))
		s.Env = append(s.Env, env...)
		return s
	case "nodejs":
		LinkNodeModules(t, s.Dir)
		launch = TypeScript()
	case "go":
		Go(t, s.Dir, "build", "-ldflags=-s -w", "-o", "program", ".")
		launch = Executable(filepath.Join(s.Dir, "program"))
	case "java":
		s.PutBinOnPath()
		s.Setenv("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -Dmaven.repo.local="+Checkout(t).Path(".cache/maven"))
		return s
	default:
		require.FailNow(t, "no such runtime", "%v in %s", settings.Runtime, dir)
	}
	s.hostFlags = []string{Serve(t, launch, env...)}
	return s
}

// triedByHand matches what is left in a project by somebody who has run it.
var triedByHand = regexp.MustCompile(`^(node_modules|venv|target|__pycache__|Pulumi\..+\.yaml)$`)

func sourceFiles(t testing.TB, dir string) (names []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case triedByHand.MatchString(name) && entry.IsDir():
			return fs.SkipDir
		case !triedByHand.MatchString(name) && !entry.IsDir():
			names = append(names, name)
		}
		return nil
	}))
	return names
}

// PutBinOnPath lets the CLI find every plugin in bin/, as whichever version a program asks for.
func (s *Stack) PutBinOnPath() {
	s.Setenv("PATH", s.bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// Flags adds to flags what a command that runs the program needs.
func (s *Stack) Flags(flags ...string) []string { return append(flags, s.hostFlags...) }

// Up updates the stack.
func (s *Stack) Up(flags ...string) harness.Result { return s.Stack.Up(s.Flags(flags...)...) }

// Preview shows the detailed diff.
func (s *Stack) Preview(flags ...string) harness.Result { return s.Stack.Preview(s.Flags(flags...)...) }

// Steady requires a preview with no changes.
func (s *Stack) Steady(flags ...string) harness.Result { return s.Stack.Steady(s.Flags(flags...)...) }
