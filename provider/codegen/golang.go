package codegen

import (
	"go/format"
	"slices"
	"strconv"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

const goReadFile = `func readFile(path string) pulumi.String {
	content, err := os.ReadFile(path)
	if err != nil {
		log.Fatal(err)
	}
	return pulumi.String(content)
}`

const goSecretMap = `// secretMap reads a JSON object from the stack's encrypted configuration. It is empty while the key is unset.
func secretMap(ctx *pulumi.Context, key string) pulumi.StringMapOutput {
	return config.GetSecret(ctx, key).ApplyT(func(text string) (entries map[string]string, err error) {
		if text != "" {
			err = json.Unmarshal([]byte(text), &entries)
		}
		return entries, err
	}).(pulumi.StringMapOutput)
}`

func goProgram(u *unit) (string, error) {
	forms := optionForms{
		"pulumi.Import(pulumi.ID(%s))", "pulumi.DependsOn([]pulumi.Resource{%s})", "pulumi.IgnoreChanges([]string{%s})", Identifier,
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
		when(hasSecretMaps, "\"encoding/json\"\n")+when(u.readsFiles, "\"log\"\n\"os\""),
		`"github.com/pulumi/pulumi/sdk/v3/go/pulumi"`+when(len(u.secrets) > 0, "\n\"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config\""),
		strconv.Quote(u.sdk.names.Go.ImportBasePath),
	)
	program, err := format.Source([]byte(finish(paragraphs(
		"package main",
		"import (\n"+imports+"\n)",
		"func main() {\npulumi.Run(func(ctx *pulumi.Context) error {\n"+paragraphs(statements...)+"\nreturn nil\n})\n}",
		when(u.readsFiles, goReadFile),
		when(hasSecretMaps, goSecretMap),
	)) + "\n"))
	return string(program), err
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
			return "secretMap(ctx, " + strconv.Quote(string(value)) + ")"
		}
		return "config.GetSecret(ctx, " + strconv.Quote(string(value)) + ")"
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
