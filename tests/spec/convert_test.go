package spec_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

// projectFiles has, for each language, its runtime and the file that holds the program.
var projectFiles = map[string][2]string{
	"python":     {"python", "__main__.py"},
	"typescript": {"nodejs", "index.ts"},
	"go":         {"go", "main.go"},
	"java":       {"java", "src/main/java/myproject/App.java"},
	"yaml":       {"yaml", "Pulumi.yaml"},
}

func writeProject(t *testing.T, language, code string) string {
	dir, runtime := t.TempDir(), projectFiles[language][0]
	pom, err := os.ReadFile(program.Checkout(t).Path("examples/first-job-java/pom.xml"))
	require.NoError(t, err)
	for _, file := range [][2]string{
		{"Pulumi.yaml", "name: converted\nruntime: " + runtime + "\n"},
		{"pom.xml", string(pom)},
		{projectFiles[language][1], code},
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, file[0])), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600))
	}
	return dir
}

// shop returns the sample job in a namespace, as a file and as a program.
func shop(t *testing.T, language, namespace string) (harness.JobFile, string) {
	text, err := os.ReadFile("testdata/shop.nomad.hcl")
	require.NoError(t, err)
	file := harness.JobFile{Dir: "testdata", Vars: map[string]string{"replicas": "0"},
		Text: strings.Replace(string(text), `type = "service"`, `type = "service"`+"\nnamespace = \""+namespace+`"`, 1)}
	path := filepath.Join(t.TempDir(), "shop.nomad.hcl")
	require.NoError(t, os.WriteFile(path, []byte(file.Text), 0o600))
	code, messages, err := convert(t, file.Dir, idle(t).Env(), "-language", language, path, "-var", "replicas=0")
	require.NoError(t, err, messages)
	require.Empty(t, messages)
	require.Equal(t, 1, strings.Count(strings.ToLower(code), "driver"), "only the task that no typed form holds names its driver")
	return file, code
}

func registersTheSameJob(t *testing.T, language string) {
	cluster := idle(t)
	namespace := cluster.Namespace(t)
	file, code := shop(t, language, namespace)
	_, stderr, err := file.Run(t, cluster.Env(), "-detach")
	require.NoError(t, err, stderr)
	want := takeJob(t, cluster, namespace)

	s := program.Open(t, cluster, writeProject(t, language, code))
	s.Up()
	require.Equal(t, want, onlyJob(t, cluster, namespace), code)
}

func TestAConvertedProgramRegistersTheSameJob(t *testing.T) {
	t.Parallel()
	for _, language := range []string{"python", "typescript", "go", "yaml"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			registersTheSameJob(t, language)
		})
	}
}

// typeCheck runs the language's type checker on programs, by file name, and returns its complaints.
func typeCheck(t *testing.T, language string, programs map[string]string) string {
	dir := t.TempDir()
	var cmd *exec.Cmd
	if language == "python" {
		cmd = exec.Command(program.Built(t, "venv")+"/bin/mypy", "--no-error-summary", "--cache-dir", t.TempDir())
		cmd.Env = append(sandbox.Environ(), program.PythonEnv(t)...)
	} else {
		program.LinkNodeModules(t, dir)
		cmd = exec.Command(program.Built(t, "node_modules")+"/.bin/tsc", "--noEmit", "--strict", "--skipLibCheck",
			"--target", "es2020", "--module", "node16")
	}
	for name, code := range programs {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(code), 0o600))
		cmd.Args = append(cmd.Args, name)
	}
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	require.Equal(t, err != nil, len(output) > 0, "%v: %s", err, output)
	return string(output)
}

func TestAMisspeltKeyFailsInTheTypeCheckerAndInPreview(t *testing.T) {
	t.Parallel()
	for language, extension := range map[string]string{"python": ".py", "typescript": ".ts"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			_, code := shop(t, language, "default")
			misspelt := strings.Replace(code, "memory", "memroy", 1)
			programs := map[string]string{"right" + extension: code, "wrong" + extension: misspelt}
			if language == "python" {
				// mypy refuses a key at any depth, but names it only in a dict that has an annotation itself.
				programs["named.py"] = "import pulumi_nomad as nomad\nsize: nomad.JobSpecResourcesArgsDict = {'memroy': 1}"
			}
			complaints := typeCheck(t, language, programs)
			require.NotContains(t, complaints, "right"+extension)
			require.Contains(t, complaints, "wrong"+extension)
			require.Contains(t, complaints, "memroy")

			s := program.Open(t, idle(t), writeProject(t, language, misspelt))
			require.Contains(t, s.Fail(s.Flags("preview")...).Output,
				`spec.groups[0].tasks[3].resources.memroy: no such field; did you mean "memory"?`)
		})
	}
}

func TestTheDocumentedCommandNeedsNoCluster(t *testing.T) {
	t.Parallel()
	s := harness.NewStack(t)
	s.Setenv("NOMAD_ADDR", "")
	s.Setenv("PATH", filepath.Dir(program.Built(t, "nomad")))
	s.WriteFile("web.nomad.hcl", "job \"web\" {\nmeta { note = file(\"note\") }\n}\n")
	s.WriteFile("note", "hello")
	result := s.Run("plugin", "run", "--kind", "resource", "nomad", "--", "convert", "-language", "python", "web.nomad.hcl")
	require.Contains(t, result.Output, `nomad.Job("web", spec={"id": "web", "meta": {"note": "hello"}})`)
}

func TestTheCommandExplainsItsFailures(t *testing.T) {
	t.Parallel()
	const file = "shop.nomad.hcl"
	for want, c := range map[string]struct{ env, args []string }{
		"Usage: pulumi plugin run":                         {nil, nil},
		"set -language to one of csharp, go, java, python": {nil, []string{file}},
		"no such file": {nil, []string{"-language=go", "none"}},
		"put the nomad program on PATH, or set NOMAD_ADDR":                     {nil, []string{"-language=go", file}},
		`line 1, column 1: Unset variable "replicas"; Give it a value in -var`: {idle(t).Env(), []string{"-language=go", file}},
		`NOMAD_SKIP_VERIFY is "perhaps": set it to true or false`: {
			append(idle(t).Env(), "NOMAD_SKIP_VERIFY=perhaps"), []string{"-language=go", "-var=replicas=1", file}},
		"the token needs the capability parse-job or submit-job": {
			[]string{"NOMAD_ADDR=" + idle(t).Address}, []string{"-language=go", "-var=replicas=1", file}},
		"the cluster at NOMAD_ADDR did not parse the job": {
			[]string{"NOMAD_ADDR=unix://" + filepath.Join(t.TempDir(), "none")}, []string{"-language=go", "-var=replicas=1", file}},
	} {
		code, messages, err := convert(t, "testdata", c.env, c.args...)
		require.Error(t, err)
		require.Empty(t, code)
		require.Contains(t, messages, want)
	}
}
