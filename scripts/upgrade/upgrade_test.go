package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/internal/worktree"
)

// These tests run the real go, git and make on a miniature project. Its dependencies are stand-ins
// of a few lines, served from a folder, and its schema is a file of the stand-in for nomad/api.

const (
	forkModule = "github.com/pulumi/terraform-plugin-sdk/v2"

	oldAPI      = "v0.0.0-20240101000000-aaaaaaaaaaaa"
	breakingAPI = "v0.0.0-20240201000000-bbbbbbbbbbbb"
	newAPI      = "v0.0.0-20240301000000-cccccccccccc"

	miniatureMakefile = "generate:\n" +
		"\tcat $$(go list -m -f '{{.Dir}}' " + nomadAPIModule + ")/schema.json > provider/cmd/pulumi-resource-nomad/schema.json\n" +
		"\trm -f obsolete.txt\n" +
		"rehome: generate\n\ttouch rehomed\n" +
		"api_gaps:\n\techo a new field\n" +
		"gaps:\n\tcat $(AGAINST)\n"
)

var proxyDir string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "upgrade-test-")
	proxyDir = filepath.Join(dir, "proxy")
	for name, value := range map[string]string{
		"GOPROXY": "file://" + proxyDir, "GOMODCACHE": filepath.Join(dir, "modules"),
		"GOSUMDB": "off", "GOFLAGS": "-modcacherw -buildvcs=false", "GOPRIVATE": "", "GONOPROXY": "",
	} {
		err = errors.Join(err, os.Setenv(name, value))
	}
	if err := errors.Join(err, serveModules()); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	m.Run()
}

func schemaWith(inputs ...string) string {
	return `{"name": "nomad", "resources": {"Job": {"inputProperties": {"` + strings.Join(inputs, `": {}, "`) + `": {}}}}}`
}

func replaceLine(fork string) string {
	return fmt.Sprintf("replace %s => %s %s\n", pluginSDKModule, forkModule, fork)
}

func serveModules() (err error) {
	serve := func(path, version, goMod, source, schema string) {
		err = errors.Join(err, serveModule(path, version, map[string]string{
			"go.mod": "module " + path + "\ngo 1.21\n" + goMod, "lib.go": "package lib\n" + source, "schema.json": schema,
		}))
	}
	serve(nomadAPIModule, oldAPI, "", "", schemaWith("id", "region"))
	serve(nomadAPIModule, breakingAPI, "", "", schemaWith("id"))
	serve(nomadAPIModule, newAPI, "", "", schemaWith("id", "region", "nodePool"))
	for i, pkgSource := range []string{"const Kept = 1", "const Kept = 1", "const Renamed = 1"} {
		version := fmt.Sprintf("v3.%d.0", i+1)
		serve(pulumiSDKModule, version, "", "", "")
		serve(pulumiPkgModule, version, "require "+pulumiSDKModule+" "+version, "import _ `"+pulumiSDKModule+"`\n"+pkgSource, "")
		serve(bridgeModule, version,
			fmt.Sprintf("require %s %s\nrequire %s v2.0.0\n%s", pulumiPkgModule, version, pluginSDKModule, replaceLine(fmt.Sprintf("v2.%d.0", i+1))),
			fmt.Sprintf("import (pkg `%s`; _ `%s`)\nconst _ = pkg.Kept", pulumiPkgModule, pluginSDKModule), "")
	}
	// The newest bridge needs a fork, v2.3.0, that cannot be had.
	for _, version := range []string{"v2.1.0", "v2.2.0"} {
		err = errors.Join(err, serveModule(forkModule, version, map[string]string{"go.mod": "module " + pluginSDKModule, "lib.go": "package lib"}))
	}
	return err
}

func serveModule(path, version string, files map[string]string) error {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, content := range files {
		file, err := writer.Create(path + "@" + version + "/" + name)
		if err == nil {
			_, err = file.Write([]byte(content))
		}
		if err != nil {
			return err
		}
	}
	dir := filepath.Join(proxyDir, path, "@v")
	listed, _ := os.ReadFile(filepath.Join(dir, "list"))
	info := `{"Version": "` + version + `"}`
	return errors.Join(writer.Close(), write(dir, map[string]string{
		"list": string(listed) + version + "\n", "../@latest": info,
		version + ".info": info, version + ".mod": files["go.mod"], version + ".zip": archive.String(),
	}))
}

func write(dir string, files map[string]string) (err error) {
	for name, content := range files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
	}
	return err
}

func settings(major int) map[string]string {
	return map[string]string{project.File: fmt.Sprintf("provider: nomad\norganization: acme\nmajor-version: %d\nlanguages: [go]\n", major)}
}

func miniature(t *testing.T) string {
	t.Parallel()
	root := t.TempDir()
	err := errors.Join(write(root, settings(3)), write(root, map[string]string{
		".gitignore": "/.cache/\n", "Makefile": miniatureMakefile, "obsolete.txt": "generated",
		"provider/cmd/pulumi-resource-nomad/schema.json": schemaWith("id", "region"),
		"go.mod": fmt.Sprintf("module example.com/provider\ngo 1.24\nrequire %s %s\nrequire %s v3.1.0\n%s",
			nomadAPIModule, oldAPI, bridgeModule, replaceLine("v2.1.0")),
		"lib.go":              fmt.Sprintf("package lib\nimport (_ `%s`; _ `%s`)", nomadAPIModule, bridgeModule),
		"tools/pulumi/go.mod": fmt.Sprintf("module example.com/cli\ngo 1.24\nrequire %s v3.1.0\ntool %[1]s\n", pulumiPkgModule),
	}), command.In(root).Run(t.Context(), "bash", "-c", "go mod tidy && go -C tools/pulumi mod tidy && git init"),
		worktree.Commit(t.Context(), root, "Start"),
		write(root, map[string]string{"notes.txt": "not committed"}))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func contents(t *testing.T, root string) map[string]string {
	names, err := worktree.Files(t.Context(), root)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, name := range append(names, summaryFile) {
		content, _ := os.ReadFile(filepath.Join(root, name))
		files[name] = string(content)
	}
	return files
}

func run(t *testing.T, root string, o options) (map[string]string, error) {
	p, err := project.LoadFrom(root)
	if err != nil {
		t.Fatal(err)
	}
	err = upgrade(t.Context(), p, o)
	return contents(t, root), err
}

func expectIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestEverythingMovesToTheNewestThatCanBeUsed(t *testing.T) {
	root := miniature(t)
	files, err := run(t, root, options{check: "go build ./...", against: filepath.Join(root, "notes.txt")})
	if err != nil {
		t.Fatal(err)
	}
	expectIn(t, files["go.mod"], newAPI, bridgeModule+" v3.2.0", replaceLine("v2.2.0"), pulumiPkgModule+" v3.2.0")
	expectIn(t, files["tools/pulumi/go.mod"], pulumiPkgModule+" v3.3.0")
	expectIn(t, files["provider/cmd/pulumi-resource-nomad/schema.json"], "nodePool")
	expectIn(t, files[summaryFile],
		"| nomad/api | "+oldAPI+" | **"+newAPI+"** |", "| Terraform plugin SDK (Pulumi's fork) | v2.1.0 | **v2.2.0** |",
		"- `"+bridgeModule+"` v3.3.0: ", "undefined: pkg.Kept",
		"## Schema additions\n\n- `Job input nodePool`", "## Breaking changes\n\nNone.",
		"## Fields of nomad/api that no input covers\n\na new field",
		"## Compared with the other provider\n\nnot committed", "`go build ./...` passed")
	if _, kept := files["obsolete.txt"]; kept || files["notes.txt"] != "not committed" {
		t.Errorf("want obsolete.txt gone and notes.txt kept, in %v", files)
	}
}

func TestOnlyWhatIsNamedMoves(t *testing.T) {
	files, err := run(t, miniature(t), options{wanted: wanted{pulumi: "3.2.0"}, check: "true"})
	if err != nil {
		t.Fatal(err)
	}
	expectIn(t, files["go.mod"], oldAPI, bridgeModule+" v3.1.0", pulumiPkgModule+" v3.2.0", pulumiSDKModule+" v3.2.0")
	expectIn(t, files["tools/pulumi/go.mod"], pulumiPkgModule+" v3.2.0")
}

func TestAFailureLeavesTheCheckoutAsItWas(t *testing.T) {
	for reason, o := range map[string]options{
		"Job input region: missing": {wanted: wanted{nomadAPI: breakingAPI}, check: "true"},
		"`exit 3` failed":           {wanted: wanted{nomadAPI: newAPI}, check: "exit 3"},
		"v3.9.0 cannot be had":      {wanted: wanted{nomadAPI: newAPI, bridge: "v3.9.0"}, check: "true"},
		"undefined: pkg.Kept":       {wanted: wanted{pulumi: "v3.3.0"}, check: "true"},
	} {
		t.Run("", func(t *testing.T) {
			root := miniature(t)
			before := contents(t, root)
			after, err := run(t, root, o)
			expectIn(t, after[summaryFile], "## The upgrade failed", reason)
			after[summaryFile] = ""
			if err == nil || !maps.Equal(before, after) {
				t.Errorf("error %v, and the files went from\n%v\nto\n%v", err, before, after)
			}
		})
	}
}

func TestAnEditMadeMeanwhileIsKept(t *testing.T) {
	root := miniature(t)
	files, err := run(t, root, options{wanted: wanted{nomadAPI: newAPI}, check: "echo '// mine' >> " + filepath.Join(root, "go.mod")})
	if err == nil {
		t.Error("the upgrade succeeded")
	}
	expectIn(t, files["go.mod"], oldAPI, "// mine")
	expectIn(t, files[summaryFile], "edited during the upgrade")
}

func TestANewMajorVersionMayBreak(t *testing.T) {
	root := miniature(t)
	if err := write(root, settings(4)); err != nil {
		t.Fatal(err)
	}
	files, err := run(t, root, options{wanted: wanted{nomadAPI: breakingAPI}, check: "test -f rehomed"})
	if err != nil {
		t.Fatal(err)
	}
	expectIn(t, files["go.mod"], breakingAPI)
	expectIn(t, files[summaryFile], "accepted as the major version rises\n\n- `Job input region: missing`")
}
