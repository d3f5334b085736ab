package convert

import (
	"fmt"
	"go/format"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

const goFrame = `package main

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	%q
)

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		_, err := nomad.NewJob(ctx, %q, &nomad.JobArgs{
			Spec: %s,
		})
		return err
	})
}
`

func goProgram(job node, names publishedNames) (string, error) {
	program, err := format.Source([]byte(finish(fmt.Sprintf(goFrame, names.Go.ImportBasePath, job.id(), golang(job)))))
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

func isSmallInteger(number float64) bool {
	return number == math.Trunc(number) && math.Abs(number) <= math.MaxInt32
}

// literal writes a scalar for C# and Java, where a large whole number must be marked as a double.
func literal(n node) string {
	switch value := n.value.(type) {
	case string:
		return quote(value)
	case float64:
		if n.is(spec.Number) || !isSmallInteger(value) {
			return plain(value, "") + "d"
		}
	}
	return plain(n.value, "null")
}

const cSharpFrame = `using System.Collections.Generic;
using System.Collections.Immutable;
using Pulumi;
using %[1]s.Nomad;
using %[1]s.Nomad.Inputs;

return await Deployment.RunAsync(() =>
{
    _ = new Job(%s, new JobArgs {%s
    });
});
`

func cSharpProgram(job node, names publishedNames) (string, error) {
	value := indent(indent("\nSpec = " + cSharp(job) + ","))
	return finish(fmt.Sprintf(cSharpFrame, names.Csharp.RootNamespace, quote(job.id()), value)), nil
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

const javaFrame = `package myproject;

import com.pulumi.Pulumi;
import %[1]s.nomad.Job;
import %[1]s.nomad.JobArgs;
import %[1]s.nomad.inputs.*;
import java.util.*;

public class App {
    public static void main(String[] args) {
        Pulumi.run(ctx -> {
            new Job(%s, JobArgs.builder()%s);
        });
    }
}
`

func javaProgram(job node, names publishedNames) (string, error) {
	value := indent(indent(indent(indent("\n.spec(" + java(job) + ")\n.build()"))))
	return fmt.Sprintf(javaFrame, names.Java.BasePackage, quote(job.id()), value), nil
}

// javaKeywords are those that a job has as names. The SDK adds an underscore to them.
var javaKeywords = []string{"static", "native", "default", "interface", "class", "package", "private", "public"}

func java(n node) string {
	switch text, _ := n.value.(string); {
	case suitsRawString(text):
		// A text block would drop the spaces at the ends of lines.
		var lines []string
		for line := range strings.Lines(text) {
			lines = append(lines, quote(line))
		}
		return enclose(`String.join("", `, lines, ")", "")
	case n.is(spec.Object):
		setters := n.each(func(part node) string {
			if slices.Contains(javaKeywords, part.key) {
				part.key += "_"
			}
			return "\n." + part.key + "(" + java(part) + ")"
		})
		return n.t.Block.Name + "Args.builder()" + indent(strings.Join(setters, "")+"\n.build()")
	case n.is(spec.List):
		return enclose("List.of(", n.each(java), ")", "")
	case n.isList():
		return enclose("Arrays.asList(new Object[] {", n.each(java), "})", "")
	case n.isMap():
		return enclose("Map.ofEntries(", n.each(func(part node) string {
			return "Map.entry(" + quote(part.key) + ", " + java(part) + ")"
		}), ")", "")
	}
	return literal(n)
}
