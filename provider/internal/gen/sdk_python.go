package gen

import (
	"errors"
	"fmt"

	pythongen "github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

func (g *Generator) pythonSDK(pkg *schema.Package) (Files, error) {
	generated, err := pythongen.GeneratePackage(tool, pkg, nil, loader{})
	if err != nil {
		return nil, err
	}
	files, module := Files(generated), g.project.PythonModule()
	err = errors.Join(
		// Pulumi names the distribution after the module, and asks it for its version by that name.
		files.replace("pyproject.toml", `(?m)^  name = .*`, fmt.Sprintf("  name = %q", g.project.PyPIName())),
		files.replace("pyproject.toml", `(?m)^  version = .*`, fmt.Sprintf("  version = %q", g.version.Python())),
		files.replace(module+"/_utilities.py", `(?ms)^def _get_semver_version\(\):.*?^_version = _get_semver_version\(\)`,
			fmt.Sprintf("_version = SemverVersion.parse(%q)", g.version)),
	)
	delete(files, module+"/README.md")
	return files.under("python"), err
}
