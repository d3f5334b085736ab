package gen

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen"
	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"golang.org/x/mod/modfile"
)

const pulumiModule = "github.com/pulumi/pulumi/sdk/v3"

func (g *Generator) goSDK(pkg *schema.Package) (Files, error) {
	keepServiceNamePlain(pkg)
	generated, err := gogen.GeneratePackage(tool, pkg, nil)
	if err != nil {
		return nil, err
	}
	files := Files(generated).under("go")
	if err := acceptSecretResults(files); err != nil {
		return nil, err
	}
	files["go.mod"], files["go.sum"], err = g.goModule()
	return files, err
}

// keepServiceNamePlain keeps the Go type that getService's name had while it was required, so that
// programs still compile. The provider takes an empty name as unset.
func keepServiceNamePlain(pkg *schema.Package) {
	function, _ := pkg.GetFunction("nomad:index/getService:getService")
	if function == nil {
		return
	}
	for _, shape := range []*schema.ObjectType{function.Inputs, function.Inputs.InputShape} {
		if name, ok := shape.Property("name"); ok {
			name.Type = codegen.RequiredType(name)
		}
	}
}

var plainCall = regexp.MustCompile(`err := ctx\.Invoke\((".*", \w+, &rv), opts\.\.\.\)`)

// acceptSecretResults lets the plain form of a function return a result that holds a secret, as it
// does in the other languages. Go's Invoke would fail.
func acceptSecretResults(files Files) error {
	for path, content := range files {
		files[path] = plainCall.ReplaceAll(content, []byte(`_, err := ctx.InvokePackageRaw($1, "", opts...)`))
		if bytes.Contains(files[path], []byte("ctx.Invoke(")) {
			return fmt.Errorf("%s calls Invoke in a new way: adapt the edit to Pulumi's generator", path)
		}
	}
	return nil
}

// goModule derives the SDK's go.mod and go.sum from the root module's, since `go mod tidy` needs the
// network. Sharing versions also means that whatever one module has compiled serves the other.
func (g *Generator) goModule() (goMod, goSum []byte, err error) {
	used, err := g.modulesUnderPulumi()
	if err != nil {
		return nil, nil, err
	}
	rootSum, err := os.ReadFile(g.project.Path("go.sum"))
	if err != nil {
		return nil, nil, err
	}
	for line := range bytes.Lines(rootSum) {
		module, _, _ := strings.Cut(string(line), " h1:")
		if slices.Contains(used, strings.TrimSuffix(module, "/go.mod")) {
			goSum = append(goSum, line...)
		}
	}

	goVersion, err := g.goList("-m", "-f", "{{.GoVersion}}", pulumiModule)
	if err != nil {
		return nil, nil, err
	}
	var direct, indirect string
	for _, module := range used {
		if path, _, _ := strings.Cut(module, " "); path == pulumiModule || path == "github.com/blang/semver" {
			direct += module + "\n"
		} else {
			indirect += module + " // indirect\n"
		}
	}
	file, err := modfile.Parse("go.mod", fmt.Appendf(nil, "module %s\ngo %s\nrequire (\n%s)\nrequire (\n%s)\n",
		g.project.SDKModule(), goVersion, direct, indirect), nil)
	if err != nil {
		return nil, nil, err
	}
	goMod, err = file.Format()
	return goMod, goSum, err
}

// modulesUnderPulumi lists, as "path version", the modules that a Pulumi program is built from.
func (g *Generator) modulesUnderPulumi() ([]string, error) {
	listed, err := g.goList("-deps", "-f", "{{with .Module}}{{.Path}} {{.Version}}{{end}}", pulumiModule+"/go/pulumi/config")
	modules := strings.Split(listed, "\n")
	slices.Sort(modules)
	return slices.Compact(modules), err
}

func (g *Generator) goList(args ...string) (string, error) {
	list := exec.Command("go", append([]string{"list"}, args...)...)
	list.Dir, list.Stderr = g.project.Root, os.Stderr
	// One platform, so that every machine gets the same answer.
	list.Env = append(os.Environ(), "GOOS=linux", "GOARCH=amd64", "CGO_ENABLED=0", "GOWORK=off")
	output, err := list.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", list, err)
	}
	return strings.TrimSpace(string(output)), nil
}
