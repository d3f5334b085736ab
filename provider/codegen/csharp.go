package codegen

import (
	"fmt"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

const cSharpUsings = `using System.Collections.Generic;
using System.Collections.Immutable;
using Pulumi;
using %[1]s.Nomad;
using %[1]s.Nomad.Inputs;`

const cSharpImportID = "// " + importSwitch + `
const bool importing = true;
static string? ImportId(string id) => importing ? id : null;`

const cSharpReadFile = `static string ReadFile(string path) => System.Text.Encoding.UTF8.GetString(System.IO.File.ReadAllBytes(path));`

func cSharpProgram(u *unit) (string, error) {
	forms := optionForms{"ImportId = ImportId(%s)", "Protect = true", "DependsOn = { %s }", "IgnoreChanges = { %s }", Identifier}
	statements := u.statements("//", func(r Resource) string {
		arguments := []string{quote(r.Name), cSharp(u.inputs(r))}
		if options := forms.of(r); len(options) > 0 {
			arguments = append(arguments, enclose("new CustomResourceOptions { ", options, " }", ","))
		}
		target := "_"
		if u.referredTo[r.Name] {
			target = "var " + Identifier(r.Name)
		}
		return target + " = new " + r.Type + "(" + strings.Join(arguments, ", ") + ");"
	})
	body := "{" + indent("\n"+paragraphs(
		when(u.hasImports, cSharpImportID),
		when(u.readsFiles, cSharpReadFile),
		when(len(u.secrets) > 0, "var config = new Pulumi.Config();"),
		paragraphs(statements...),
	)) + "\n}"
	program := "return await Deployment.RunAsync(() =>\n" + body + ");"
	if u.part != nil {
		program = "static class " + className(u.Name) + "\n{" + indent("\npublic static void Declare()\n"+body) + "\n}"
	}
	return finish(paragraphs(fmt.Sprintf(cSharpUsings, u.sdk.names.Csharp.RootNamespace), program)) + "\n", nil
}

func cSharpInclude(name string, _ PartOf) (file, line string) {
	return className(name) + ".cs", className(name) + ".Declare();"
}

func cSharpType(t *spec.Type) string {
	switch {
	case t == nil:
		return "object"
	case t.Kind == spec.Object:
		return t.Block.Name + "Args"
	case t.Kind == spec.List:
		return "ImmutableArray<" + cSharpType(t.Element) + ">"
	}
	return map[spec.Kind]string{
		spec.String: "string", spec.Duration: "string", spec.Int: "int", spec.Number: "double", spec.Bool: "bool",
	}[t.Kind]
}

func cSharp(n node) string {
	switch value := n.value.(type) {
	case Output:
		return Identifier(value.Resource) + "." + title(value.Property)
	case File:
		return "ReadFile(" + quote(string(value)) + ")"
	case Secret:
		if n.is(spec.Map) {
			return "config.GetSecretObject<Dictionary<string, string>>(" + quote(string(value)) +
				") ?? Output.Create(new Dictionary<string, string>())"
		}
		return "config.GetSecret(" + quote(string(value)) + `) ?? Output.Create("")`
	}
	braces := func(name string, write func(node) string) string {
		return enclose("new "+name+" { ", n.each(write), " }", ",")
	}
	switch text, _ := n.value.(string); {
	case suitsRawString(text):
		return `@"` + raw(text, `"`, `""`) + `"`
	case n.is(spec.Object):
		return braces(cSharpType(n.t), func(part node) string { return title(part.key) + " = " + cSharp(part) })
	case n.is(spec.List):
		return braces("InputList<"+cSharpType(n.t.Element)+">", cSharp)
	case n.is(spec.Map) || n.is(spec.FreeForm):
		return braces("InputMap<"+cSharpType(n.t.Element)+">", func(part node) string {
			value := cSharp(part)
			if part.is(spec.List) {
				value = enclose("ImmutableArray.Create<"+cSharpType(part.t.Element)+">(", part.each(cSharp), ")", "")
			}
			return "{ " + quote(part.key) + ", " + value + " }"
		})
	case n.isList():
		return braces("object?[]", cSharp)
	case n.isMap():
		return braces("Dictionary<string, object?>", func(part node) string { return "[" + quote(part.key) + "] = " + cSharp(part) })
	}
	return literal(n)
}

const cSharpProject = `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net8.0</TargetFramework>
    <Nullable>enable</Nullable>
  </PropertyGroup>
  <ItemGroup>
    <!-- The SDK comes as source, in a clone of %s. -->
    <ProjectReference Include="../pulumi-nomad/sdk/dotnet/%s.Nomad.csproj" />
  </ItemGroup>
</Project>
`

func cSharpScaffold(sdk *SDK, name string) map[string]string {
	return map[string]string{
		ProjectFile:      projectHead(name, " dotnet"),
		name + ".csproj": fmt.Sprintf(cSharpProject, sdk.Repository, sdk.names.Csharp.RootNamespace),
		".gitignore":     "bin/\nobj/\n",
	}
}
