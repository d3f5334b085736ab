package codegen

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

const typeScriptImportID = "// " + importSwitch + `
const importing = true;
const importId = (id: string) => (importing ? id : undefined);`

// protoKey is no key to JavaScript: assigning to it sets an object's prototype. A program can spell it as a
// computed key, but Pulumi's SDK then copies each map by assignment.
const protoKey = "__proto__"

const typeScriptKeepProtoKeys = `// Makes __proto__ an ordinary key, as node --disable-proto=delete does. Pulumi would drop it otherwise.
Reflect.deleteProperty(Object.prototype, "__proto__");`

func typeScriptProgram(u *unit) (string, error) {
	forms := optionForms{"import: importId(%s)", "protect: true", "dependsOn: [%s]", "ignoreChanges: [%s]", Identifier}
	statements := u.statements("//", func(r Resource) string {
		arguments := []string{quote(r.Name), typeScript(u.inputs(r))}
		if options := forms.of(r); len(options) > 0 {
			arguments = append(arguments, enclose("{ ", options, " }", ","))
		}
		return when(u.referredTo[r.Name], "const "+Identifier(r.Name)+" = ") +
			"new nomad." + r.Type + "(" + strings.Join(arguments, ", ") + ");"
	})
	return finish(paragraphs(
		when(u.readsFiles, "import { readFileSync } from \"fs\";\n")+
			when(len(u.secrets) > 0, "import * as pulumi from \"@pulumi/pulumi\";\n")+
			"import * as nomad from "+quote(u.sdk.names.Nodejs.PackageName)+";",
		when(len(u.secrets) > 0, "const config = new pulumi.Config();"),
		when(u.hasImports, typeScriptImportID),
		when(u.hasProtoKey, typeScriptKeepProtoKeys),
		paragraphs(statements...),
	)) + "\n", nil
}

var word = regexp.MustCompile(`^[A-Za-z]\w*$`)

func typeScript(n node) string {
	switch value := n.value.(type) {
	case Output:
		return Identifier(value.Resource) + "." + value.Property
	case File:
		return "readFileSync(" + quote(string(value)) + `, "utf8")`
	case Secret:
		return "config.getSecret" + when(n.is(spec.Map), "Object<Record<string, string>>") + "(" + quote(string(value)) + ")"
	case []any:
		return enclose("[", n.each(typeScript), "]", ",")
	case map[string]any:
		return enclose("{ ", n.each(func(part node) string {
			if part.key == protoKey {
				part.key = "[" + quote(part.key) + "]"
			} else if !word.MatchString(part.key) {
				part.key = quote(part.key)
			}
			return part.key + ": " + typeScript(part)
		}), " }", ",")
	case string:
		if suitsRawString(value) {
			return "`\\" + rawNewline + raw(value, `\`, `\\`, "`", "\\`", "${", `\${`) + "`"
		}
		return quote(value)
	}
	return plain(n.value, "null")
}

const packageJSON = `{
  "name": %q,
  "private": true,
  "main": "index.ts",
  "dependencies": {
    "@pulumi/pulumi": "^3",
    %q: %q
  },
  "devDependencies": {
    "@types/node": "^20",
    "typescript": "^5"
  }
}
`

const tsConfig = `{
  "compilerOptions": {
    "strict": true,
    "target": "es2020",
    "module": "commonjs",
    "moduleResolution": "node",
    "skipLibCheck": true
  }
}
`

func typeScriptInclude(name string, of PartOf) (file, line string) {
	return name + ".ts", `import "./` + name + when(of.ESModule, ".js") + `";`
}

func typeScriptScaffold(sdk *SDK, name string) map[string]string {
	version := "file:pulumi-nomad.tgz"
	if sdk.Released() {
		version = "^" + sdk.version
	}
	return map[string]string{
		ProjectFile:     projectHead(name, " nodejs"),
		"package.json":  fmt.Sprintf(packageJSON, name, sdk.names.Nodejs.PackageName, version),
		"tsconfig.json": tsConfig,
		".gitignore":    "node_modules/\n",
	}
}
