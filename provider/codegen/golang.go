package codegen

import (
	"go/format"
	"slices"
	"strconv"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

// The helpers are closures, so that a part adds one name to its package and no more.
const goImportID = "// " + importSwitch + `
const importing = true
importID := func(id pulumi.ID) pulumi.ResourceOption {
	if !importing {
		return pulumi.Composite()
	}
	return pulumi.Import(id)
}`

const goReadFile = `readFile := func(path string) pulumi.String {
	content, err := os.ReadFile(path)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	return pulumi.String(content)
}`

const goSecretMap = `// secretMap reads a JSON object from the stack's encrypted configuration. It is empty while the key is unset.
secretMap := func(key string) pulumi.StringMapOutput {
	return pulumiconfig.GetSecret(ctx, key).ApplyT(func(text string) (entries map[string]string, err error) {
		if text != "" {
			err = json.Unmarshal([]byte(text), &entries)
		}
		return entries, err
	}).(pulumi.StringMapOutput)
}`

// goConfigImport has a name that the package of a part is unlikely to have declared.
const goConfigImport = `pulumiconfig "github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"`

func goProgram(u *unit) (string, error) {
	forms := optionForms{
		"importID(%s)", "pulumi.Protect(true)", "pulumi.DependsOn([]pulumi.Resource{%s})", "pulumi.IgnoreChanges([]string{%s})", Identifier,
	}
	statements := u.statements("//", func(r Resource) string {
		arguments := append([]string{"ctx", strconv.Quote(r.Name), golang(u.inputs(r))}, forms.of(r)...)
		call := "nomad.New" + r.Type + "(" + strings.Join(arguments, ", ") + ")"
		if u.referredTo[r.Name] {
			return Identifier(r.Name) + ", err := " + call + "\nif err != nil {\nreturn err\n}"
		}
		return "if _, err := " + call + "; err != nil {\nreturn err\n}"
	})
	hasSecretMaps := slices.ContainsFunc(u.secrets, func(n node) bool { return n.is(spec.Map) })
	imports := paragraphs(
		when(hasSecretMaps, "\"encoding/json\"\n")+when(u.readsFiles, "\"fmt\"\n\"os\""),
		`"github.com/pulumi/pulumi/sdk/v3/go/pulumi"`+when(len(u.secrets) > 0, "\n"+goConfigImport),
		strconv.Quote(u.sdk.names.Go.ImportBasePath),
	)
	body := paragraphs(when(u.hasImports, goImportID), when(u.readsFiles, goReadFile), when(hasSecretMaps, goSecretMap), paragraphs(statements...))
	afterName := "(ctx *pulumi.Context) error {\n" + body + "\nreturn nil\n}"
	function := "func main() {\npulumi.Run(func" + afterName + ")\n}"
	if u.part != nil {
		function = "func " + Identifier(u.Name) + afterName
	}
	program, err := format.Source([]byte(finish(paragraphs("package main", "import (\n"+imports+"\n)", function)) + "\n"))
	return string(program), err
}

func goInclude(name string, _ PartOf) (file, line string) {
	return Identifier(name) + ".go", "if err := " + Identifier(name) + "(ctx); err != nil { return err }"
}

// goType is the input type of a value, without its package.
func goType(t *spec.Type) string {
	switch t.Kind {
	case spec.Object:
		return t.Block.Name
	case spec.List:
		return goType(t.Element) + "Array"
	case spec.Map:
		return goType(t.Element) + "Map"
	}
	return map[spec.Kind]string{
		spec.String: "String", spec.Duration: "String", spec.Int: "Int", spec.Number: "Float64", spec.Bool: "Bool",
		spec.FreeForm: "Map",
	}[t.Kind]
}

func golang(n node) string {
	switch value := n.value.(type) {
	case Output:
		return Identifier(value.Resource) + "." + title(value.Property)
	case File:
		return "readFile(" + strconv.Quote(string(value)) + ")"
	case Secret:
		if n.is(spec.Map) {
			return "secretMap(" + strconv.Quote(string(value)) + ")"
		}
		return "pulumiconfig.GetSecret(ctx, " + strconv.Quote(string(value)) + ")"
	case nil:
		return "nil"
	case string:
		if suitsRawString(value) && !strings.Contains(value, "`") {
			return "pulumi.String(`" + raw(value) + "`)"
		}
		return "pulumi.String(" + strconv.Quote(value) + ")"
	case bool:
		return "pulumi.Bool(" + plain(value, "") + ")"
	case float64:
		if n.is(spec.Int) || n.t == nil && isSmallInteger(value) {
			return "pulumi.Int(" + plain(value, "") + ")"
		}
		return "pulumi.Float64(" + plain(value, "") + ")"
	}
	name, write := "pulumi.Map", func(part node) string { return strconv.Quote(part.key) + ": " + golang(part) }
	switch {
	case n.is(spec.Object):
		name, write = "&nomad."+goType(n.t)+"Args", func(part node) string { return title(part.key) + ": " + golang(part) }
	case n.is(spec.List) && n.t.Element.Kind == spec.Object:
		name = "nomad." + goType(n.t)
	case n.t != nil:
		name = "pulumi." + goType(n.t)
	case n.isList():
		name = "pulumi.Array"
	}
	if n.isList() {
		write = golang
	}
	return enclose(name+"{", n.each(write), "}", ",")
}

func goScaffold(sdk *SDK, name string) map[string]string {
	module := strings.TrimSuffix(sdk.names.Go.ImportBasePath, "/go/nomad")
	return map[string]string{
		ProjectFile: projectHead(name, " go"),
		"go.mod":    "module " + name + "\n\ngo 1.25\n" + when(sdk.Released(), "\nrequire "+module+" v"+sdk.version+"\n"),
	}
}
