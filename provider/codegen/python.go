package codegen

import (
	"regexp"
	"slices"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

const pythonReadFile = `
def read_file(path: str) -> str:
    return Path(path).read_bytes().decode()
`

const pythonImportID = "# " + importSwitch + `
IMPORTING = True


def import_id(object_id: str) -> Optional[str]:
    return object_id if IMPORTING else None
`

func pythonProgram(u *unit) (string, error) {
	forms := optionForms{"import_=import_id(%s)", "protect=True", "depends_on=[%s]", "ignore_changes=[%s]", pythonVariable}
	statements := u.statements("#", func(r Resource) string {
		arguments := u.inputs(r).each(func(input node) string { return pythonName(input.key) + "=" + python(input) })
		if options := forms.of(r); len(options) > 0 {
			arguments = append(arguments, enclose("opts=pulumi.ResourceOptions(", options, ")", ","))
		}
		return when(u.referredTo[r.Name], pythonVariable(r.Name)+" = ") +
			enclose("nomad."+r.Type+"(", slices.Insert(arguments, 0, quote(r.Name)), ")", ",")
	})
	return finish(paragraphs(
		strings.Join(nonEmpty(when(u.readsFiles, "from pathlib import Path"), when(u.hasImports, "from typing import Optional")), "\n"),
		when(u.hasOptions || len(u.secrets) > 0, "import pulumi\n")+"import "+u.sdk.names.Python.PackageName+" as nomad",
		when(len(u.secrets) > 0, "config = pulumi.Config()"),
		when(u.hasImports, pythonImportID),
		when(u.readsFiles, strings.TrimPrefix(pythonReadFile, when(u.hasImports, "\n"))),
		paragraphs(statements...),
	)) + "\n", nil
}

var capital = regexp.MustCompile(`[A-Z]`)

// pythonName is the name of a property in the SDK.
func pythonName(field string) string {
	// The SDK adds an underscore to a keyword, also to one of Python 2.
	return strings.ToLower(capital.ReplaceAllString(field, "_$0")) + when(field == "class" || field == "exec", "_")
}

func pythonVariable(resource string) string { return strings.ReplaceAll(resource, "-", "_") }

func python(n node) string {
	switch value := n.value.(type) {
	case Output:
		return pythonVariable(value.Resource) + "." + pythonName(value.Property)
	case File:
		return "read_file(" + quote(string(value)) + ")"
	case Secret:
		return "config.get_secret" + when(n.is(spec.Map), "_object") + "(" + quote(string(value)) + ")"
	case []any:
		return enclose("[", n.each(python), "]", ",")
	case map[string]any:
		return enclose("{", n.each(func(part node) string {
			if n.is(spec.Object) {
				part.key = pythonName(part.key)
			}
			return quote(part.key) + ": " + python(part)
		}), "}", ",")
	case string:
		if suitsRawString(value) && !strings.HasSuffix(value, `"`) {
			return `"""\` + rawNewline + raw(value, `\`, `\\`, `"""`, `\"\"\"`) + `"""`
		}
		return quote(value)
	case bool:
		return title(plain(value, ""))
	}
	return plain(n.value, "None")
}

func pythonInclude(name string, _ PartOf) (file, line string) {
	return pythonVariable(name) + ".py", "import " + pythonVariable(name)
}

func pythonScaffold(sdk *SDK, name string) map[string]string {
	return map[string]string{
		ProjectFile: projectHead(name, "\n  name: python\n  options:\n    toolchain: pip\n    virtualenv: venv"),
		// The schema lacks the name of the distribution, and the module's name is that of Pulumi's own.
		"requirements.txt": "pulumi>=3,<4\ngit+" + sdk.Repository + when(sdk.Released(), "@sdk/v"+sdk.version) + "#subdirectory=sdk/python\n",
		".gitignore":       "venv/\n__pycache__/\n",
	}
}
