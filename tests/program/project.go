package program

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// Stack is a stack of a copy of a project.
type Stack struct {
	*harness.Stack
	hostFlags []string
}

var projectName = regexp.MustCompile(`(?m)^name: .*`)

// Open copies the project in dir, gives it this checkout's SDK, and makes a stack of it on the
// cluster. The program's environment also gets env.
func Open(t testing.TB, cluster *harness.Cluster, dir string, env ...string) *Stack {
	t.Helper()
	s := &Stack{Stack: cluster.Stack(t, "")}
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	var settings struct{ Runtime any }
	for _, file := range files {
		// What somebody installed or set to try the project by hand stays behind.
		if file.Type() != fs.FileMode(0) || file.Name() == "Pulumi."+harness.StackName+".yaml" {
			continue
		}
		content, err := os.ReadFile(filepath.Join(dir, file.Name()))
		require.NoError(t, err)
		if file.Name() == "Pulumi.yaml" {
			require.NoError(t, yaml.Unmarshal(content, &settings))
			content = projectName.ReplaceAll(content, []byte("name: "+harness.ProjectName))
		}
		s.WriteFile(file.Name(), string(content))
	}
	if withOptions, ok := settings.Runtime.(map[string]any); ok {
		settings.Runtime = withOptions["name"]
	}

	var launch Launcher
	switch settings.Runtime {
	case "yaml":
		return s
	case "python":
		launch, env = Python(t, Built(t, "venv")+"/bin/python"), append(PythonEnv(t), env...)
	case "nodejs":
		LinkNodeModules(t, s.Dir)
		launch = TypeScript()
	case "go":
		Go(t, s.Dir, "build", "-ldflags=-s -w", "-o", "program", ".")
		launch = Executable(filepath.Join(s.Dir, "program"))
	case "java":
		classes := CompileJava(t, filepath.Join(dir, "src/main/java"))
		launch = Executable("java", "-XX:TieredStopAtLevel=1", "-cp", classes, mainClass(t, dir))
	default:
		require.FailNow(t, "no such runtime", "%v in %s", settings.Runtime, dir)
	}
	s.hostFlags = []string{Serve(t, launch, env...)}
	return s
}

func mainClass(t testing.TB, dir string) string {
	pom, err := os.ReadFile(filepath.Join(dir, "pom.xml"))
	require.NoError(t, err)
	_, rest, _ := strings.Cut(string(pom), "<mainClass>")
	class, _, _ := strings.Cut(rest, "<")
	return class
}

// Flags adds to flags what a command that runs the program needs.
func (s *Stack) Flags(flags ...string) []string { return append(flags, s.hostFlags...) }

// Up updates the stack.
func (s *Stack) Up(flags ...string) harness.Result { return s.Stack.Up(s.Flags(flags...)...) }

// Preview shows the detailed diff.
func (s *Stack) Preview(flags ...string) harness.Result { return s.Stack.Preview(s.Flags(flags...)...) }

// Steady requires a preview with no changes.
func (s *Stack) Steady(flags ...string) harness.Result { return s.Stack.Steady(s.Flags(flags...)...) }
