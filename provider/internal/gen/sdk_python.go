package gen

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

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
		useBlockAlias(files, module+"/_inputs.py"),
	)
	delete(files, module+"/README.md")
	return files.under("python"), err
}

// To word an error, mypy expands every alias that is not recursive. With pulumi.Input, that is up to
// nine times the work for each level of a job, so one misspelt key would keep it busy for ever.
const blockAlias = `from typing import Awaitable, TypeVar

_T = TypeVar("_T")
# The same as pulumi.Input, but recursive, which keeps mypy from expanding it at every level.
_Block: TypeAlias = Union[_T, Awaitable["_Block[_T]"], pulumi.Output[_T]]

__all__ = [`

var nestedDictField = regexp.MustCompile(`(?m)^    \w+: .*ArgsDict'.*$`)

func useBlockAlias(files Files, path string) error {
	files[path] = nestedDictField.ReplaceAllFunc(files[path], func(field []byte) []byte {
		return bytes.ReplaceAll(field, []byte("pulumi.Input["), []byte("_Block["))
	})
	return files.replace(path, `(?m)^__all__ = \[`, blockAlias)
}
