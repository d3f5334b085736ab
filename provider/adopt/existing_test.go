package adopt

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/provider/codegen"
)

func projectWith(t *testing.T, files map[string]string) (folder string, p *existingProject) {
	folder = filepath.Join(t.TempDir(), "infra")
	require.NoError(t, writeFolder(folder, files))
	p, err := openProject(folder)
	require.NoError(t, err)
	return folder, p
}

func TestThePartGoesBesideTheProgramUnderAFreeName(t *testing.T) {
	schema, err := os.ReadFile("../cmd/pulumi-resource-nomad/schema.json")
	require.NoError(t, err)
	sdk, err := codegen.NewSDK(schema, "")
	require.NoError(t, err)
	const settings = codegen.ProjectFile
	for _, c := range []struct {
		files                 map[string]string
		part, start, includes string
	}{
		{map[string]string{settings: "\uFEFFruntime: python\r\nmain: src/\r\n", "src/__main__.py": "", "src/Adopted.txt": ""},
			"src/adopted_2.py", "import", "import adopted_2"},
		{map[string]string{settings: "runtime: {name: nodejs}", "package.json": `{"type": "module"}`, "src/index.ts": "", "node_modules/a.ts": "adopted"},
			"src/adopted.ts", "import", `import "./adopted.js";`},
		{map[string]string{settings: "runtime: go", "run.go": "func main() {}", "other.go": "var adopted int"},
			"adopted2.go", "package main", "adopted2(ctx)"},
		{map[string]string{settings: "runtime: dotnet", "Program.cs": "Deployment.RunAsync"}, "Adopted.cs", "using", "Adopted.Declare();"},
		{map[string]string{settings: "runtime: java", "src/a/b/Main.java": "package a.b;\nPulumi.run"},
			"src/a/b/Adopted.java", "package a.b;", "Adopted.declare(ctx);"},
	} {
		folder, p := projectWith(t, c.files)
		nextStep, err := p.add(sdk, &project{Program: codegen.Program{Resources: []codegen.Resource{{Type: "Namespace", Name: "a", Inputs: values{}}}}})
		require.NoError(t, err)
		require.Contains(t, nextStep, c.includes)
		text, err := os.ReadFile(filepath.Join(folder, c.part))
		require.NoError(t, err)
		require.Regexp(t, "^"+c.start, string(text))
	}
}

func TestWhatTheProgramImportsIsNotAddedAgain(t *testing.T) {
	_, p := projectWith(t, map[string]string{codegen.ProjectFile: "runtime: yaml\nresources:\n  shop-namespace: {options: {import: shop}}\n"})
	objects := []*object{objectOf(namespaceKind, "", "shop", nil), objectOf(nodePoolKind, "", "shop", nil)}
	for _, o := range objects {
		o.ID = o.Name
	}
	p.leaveOutImported(objects)
	require.Equal(t, objects[1:], adopted(objects))
}
