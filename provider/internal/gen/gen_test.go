package gen

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/project"
)

func generator(t *testing.T, versionText string) *Generator {
	t.Helper()
	p, err := project.Load()
	require.NoError(t, err)
	version, err := p.ParseVersion(strings.Replace(versionText, "N", strings.Split(p.DevVersion().String(), ".")[0], 1))
	require.NoError(t, err)
	g, err := New(p, version)
	require.NoError(t, err)
	return g
}

func manual(t *testing.T, g *Generator) *Manual {
	t.Helper()
	m, err := g.Manual()
	require.NoError(t, err)
	return m
}

func TestEverythingIsDescribed(t *testing.T) {
	g := generator(t, "N.0.0")
	require.NoError(t, errors.Join(g.Undescribed()...))

	spec, err := g.spec()
	require.NoError(t, err)
	setDescription(results(spec.Functions["nomad:index/getRegions:getRegions"]), "regions", " ")
	g.schema, err = json.Marshal(spec)
	require.NoError(t, err)
	require.EqualError(t, errors.Join(g.Undescribed()...), "nomad:index/getRegions:getRegions.regions has no description")
}

func TestAReleaseIsStampedEverywhereAndNeedsNoNetwork(t *testing.T) {
	if testing.Short() {
		t.Skip("generating five SDKs is not a unit test")
	}
	t.Setenv("GOPROXY", "off")
	t.Setenv(string(project.PluginDownloadURLSetting), "https://plugins.example.com/nomad")
	g := generator(t, "N.1.0-rc.2")
	m := manual(t, g)
	files, err := m.SDKs([]string{"nodejs", "python", "go", "dotnet", "java"})
	require.NoError(t, err)
	require.NoError(t, errors.Join(m.Problems...))

	javaResources := "java/src/main/resources/" + strings.ReplaceAll(g.project.JavaPackage(), ".", "/")
	for _, path := range []string{
		"nodejs/package.json", "nodejs/utilities.ts", "python/pulumi_nomad/pulumi-plugin.json", "python/pulumi_nomad/_utilities.py",
		"go/nomad/pulumi-plugin.json", "go/nomad/internal/pulumiUtilities.go", "dotnet/pulumi-plugin.json", javaResources + "/plugin.json",
	} {
		require.Contains(t, string(files[path]), g.version.String(), path)
		require.Contains(t, string(files[path]), "https://plugins.example.com/nomad", path)
	}
	require.Contains(t, string(files["java/pom.xml"]), "<version>"+g.version.String())
	require.Contains(t, string(files["python/pyproject.toml"]), `.1.0rc2"`)
	require.Contains(t, string(files["python/pyproject.toml"]), `name = "`+g.project.PyPIName())
	icon, err := logo.ReadFile("logo.png")
	require.NoError(t, err)
	require.Equal(t, icon, files["dotnet/logo.png"])
	for path, content := range files {
		for _, unwanted := range []string{"+dev", "derived work", "<span pulumi-lang", g.project.Root + "/"} {
			require.False(t, strings.Contains(string(content), unwanted), "%s has %s", path, unwanted)
		}
	}
}

func TestThePluginLinksNoGenerator(t *testing.T) {
	packages, err := command.In(".").Output(t.Context(), "go", "list", "-deps", "../../cmd/pulumi-resource-nomad")
	require.NoError(t, err)
	require.Contains(t, packages, "/pkg/tfbridge\n")
	require.NotRegexp(t, `(?m)/(tfgen|internal/gen|codegen/(go|nodejs|java)|pulumi-language-dotnet/.*|pulumiyaml)$`, packages)
}

func TestBrokenExamplesAreRefused(t *testing.T) {
	spec, err := generator(t, "N.0.0").spec()
	require.NoError(t, err)
	pkg, err := bind(spec)
	require.NoError(t, err)
	const namespace = "resources:\n  a:\n    type: nomad:Namespace\n"
	for program, want := range map[string]string{
		namespace + "    properties: {descripton: x}":                    "descripton",
		namespace + "    properties: {capabilities: {drivers: [x]}}":     "drivers",
		namespace + "    properties: {meta: [x]}":                        "meta",
		namespace + "outputs: {x: '${a.nmae}'}":                          "nmae",
		namespace + "  b: {type: 'random:RandomPet'}":                    "offline",
		"variables: {r: {'fn::invoke': {function: 'nomad:getRegions'}}}": "does not use Namespace",
		"resources: [": "yaml",
	} {
		_, err := toPCL(snippet{file: "example.yaml", yaml: program}, pkg, "nomad:index/namespace:Namespace")
		require.ErrorContains(t, err, want, program)
	}
}

func TestMissingSnippetsAreProblemsButStopNothing(t *testing.T) {
	g := generator(t, "N.0.0")
	root := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(root, "docs"), 0o700))
	for _, page := range []string{"README.md", "docs/install.md", "docs/configuration.md"} {
		text, err := os.ReadFile(g.project.Path(page))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(root, page), text, 0o600))
	}
	g.project.Root = root
	m := manual(t, g)
	require.ErrorContains(t, errors.Join(m.Problems...), "docs/snippets/getRegions.yaml: write this file")
	require.ErrorContains(t, errors.Join(m.Problems...), "docs/snippets/Namespace.import.md: write this file")
	pages, err := m.Reference()
	require.NoError(t, err)
	require.Contains(t, string(pages["reference/Namespace.md"]), "| `quota` | string |")
}

func TestNamesAreRespeltButValuesAreNot(t *testing.T) {
	const written = "Use getJob or `getNodes`, with `hcl2.allowFs` and `allowFs: true`, not `raw_exec`, `hcl2` or `otherName`."
	for name, want := range map[string]string{
		"nodejs": written,
		"python": "Use get_job or `get_nodes`, with `hcl2.allow_fs` and `allow_fs: true`, not `raw_exec`, `hcl2` or `otherName`.",
		"go":     "Use LookupJob or `GetNodes`, with `Hcl2.AllowFs` and `AllowFs: true`, not `raw_exec`, `hcl2` or `otherName`.",
		"dotnet": "Use GetJob or `GetNodes`, with `Hcl2.AllowFs` and `AllowFs: true`, not `raw_exec`, `hcl2` or `otherName`.",
	} {
		spec := &schema.PackageSpec{
			Resources: map[string]schema.ResourceSpec{
				"n:i:Job": {DeprecationMessage: written, InputProperties: properties{"hcl2": {}, "allowFs": {}}},
			},
			Functions: map[string]schema.FunctionSpec{"n:i:getJob": {Description: written}, "n:i:getNodes": {}},
		}
		languages[name].respell(spec)
		require.Equal(t, want, spec.Resources["n:i:Job"].DeprecationMessage)
		require.Equal(t, want, spec.Functions["n:i:getJob"].Description)
	}
}

func TestStaleFilesAreFoundAndMended(t *testing.T) {
	root := t.TempDir()
	files := Files{"go.mod": []byte("m"), "a/" + marker: nil, "a/changed": []byte("new"), "a/lost": []byte("x")}
	require.NoError(t, files.Write(root))
	require.NoError(t, os.Remove(filepath.Join(root, "a/lost")))
	for _, path := range []string{"a/changed", "a/old/extra", "a/node_modules/kept", "other/kept"} {
		require.NoError(t, Files{path: []byte("by hand")}.write(path, filepath.Join(root, path)))
	}
	stale, err := files.Stale(root)
	require.NoError(t, err)
	require.Equal(t, []string{"a/changed", "a/lost", "a/old/extra"}, stale)

	require.NoError(t, files.Write(root))
	stale, err = files.Stale(root)
	require.NoError(t, err)
	require.Empty(t, stale)

	require.ErrorContains(t, Files{"other/" + marker: nil}.Write(root), "not generated, such as other/kept")
	require.FileExists(t, filepath.Join(root, "a/node_modules/kept"))
	require.FileExists(t, filepath.Join(root, "other/kept"))
}
