package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

// A class file allows 64 KiB for the code of a method, and as much for a string.
const (
	// javaMethodSize is in bytes of source, which is longer than the code that it gives.
	javaMethodSize = 60_000
	// javaStringSize is in characters, each of which takes up to six bytes there.
	javaStringSize = 10_000
)

const javaReadFile = `private static String readFile(String path) {
    try {
        return Files.readString(Path.of(path));
    } catch (IOException e) {
        throw new UncheckedIOException(e);
    }
}`

const javaImportID = "// " + importSwitch + `
private static final boolean IMPORTING = true;

private static String importId(String id) {
    return IMPORTING ? id : null;
}`

func javaProgram(u *unit) (string, error) {
	forms := optionForms{"\n.importId(importId(%s))", "\n.protect(true)", "\n.dependsOn(%s)", "\n.ignoreChanges(%s)", Identifier}
	var fields []string
	statements := u.statements("//", func(r Resource) string {
		arguments := []string{quote(r.Name), java(u.inputs(r))}
		if options := forms.of(r); len(options) > 0 {
			arguments = append(arguments, javaBuilder("CustomResourceOptions", options))
		}
		if u.referredTo[r.Name] {
			fields = append(fields, "private static "+r.Type+" "+Identifier(r.Name)+";")
		}
		return when(u.referredTo[r.Name], Identifier(r.Name)+" = ") + "new " + r.Type + "(" + strings.Join(arguments, ", ") + ");"
	})
	var calls, methods []string
	for i, body := range batches(statements, javaMethodSize) {
		name := fmt.Sprint("resources", when(i > 0, fmt.Sprint(i+1)))
		calls = append(calls, "\n"+name+"(ctx);")
		methods = append(methods, "private static void "+name+"(Context ctx) {"+indent("\n"+paragraphs(body...))+"\n}")
	}
	inPackage, class := "myproject", "App"
	entry := "public static void main(String[] args) {" + indent("\nPulumi.run(ctx -> {"+indent(strings.Join(calls, ""))+"\n});") + "\n}"
	if u.part != nil {
		inPackage, class = u.part.JavaPackage, className(u.Name)
		entry = "public static void declare(Context ctx) {" + indent(strings.Join(calls, "")) + "\n}"
	}
	members := paragraphs(
		when(u.hasImports, javaImportID),
		strings.Join(fields, "\n"),
		entry,
		paragraphs(methods...),
		when(u.readsFiles, javaReadFile),
	)
	sdk := u.sdk.names.Java.BasePackage + ".nomad"
	imports := nonEmpty(
		"com.pulumi.Context", when(u.part == nil, "com.pulumi.Pulumi"), when(len(u.secrets) > 0, "com.pulumi.core.TypeShape"),
		when(u.hasOptions, "com.pulumi.resources.CustomResourceOptions"), sdk+".*", sdk+".inputs.*",
		when(u.readsFiles, "java.io.*"), when(u.readsFiles, "java.nio.file.*"), "java.util.*",
	)
	return paragraphs(
		when(inPackage != "", "package "+inPackage+";"),
		"import "+strings.Join(imports, ";\nimport ")+";",
		"public class "+class+" {"+indent("\n"+members)+"\n}\n",
	), nil
}

func className(name string) string { return title(Identifier(name)) }

func javaInclude(name string, _ PartOf) (file, line string) {
	return className(name) + ".java", className(name) + ".declare(ctx);"
}

// batches groups texts in their order, so that a group of several is no longer than size.
func batches(texts []string, size int) (groups [][]string) {
	room := 0
	for _, text := range texts {
		if room -= len(text); room < 0 {
			groups, room = append(groups, nil), size-len(text)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], text)
	}
	return groups
}

func javaBuilder(class string, setters []string) string {
	return class + ".builder()" + indent(strings.Join(setters, "")+"\n.build()")
}

// javaKeywords are those that properties have as names. The SDK adds an underscore to them.
var javaKeywords = []string{"static", "native", "default", "interface", "class", "package", "private", "public"}

func java(n node) string {
	switch value := n.value.(type) {
	case Output:
		return Identifier(value.Resource) + "." + value.Property + "()"
	case File:
		return "readFile(" + quote(string(value)) + ")"
	case Secret:
		if n.is(spec.Map) {
			return "ctx.config().getSecretObject(" + quote(string(value)) + ", TypeShape.map(String.class, String.class))" +
				indent("\n.applyValue(entries -> entries.orElse(Map.of()))")
		}
		return "ctx.config().getSecret(" + quote(string(value)) + `).applyValue(text -> text.orElse(""))`
	case string:
		return javaString(value)
	}
	switch {
	case n.is(spec.Object):
		return javaBuilder(n.t.Block.Name+"Args", n.each(func(part node) string {
			return "\n." + part.key + when(slices.Contains(javaKeywords, part.key), "_") + "(" + java(part) + ")"
		}))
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

// javaString joins lines, since a text block would drop the spaces at their ends.
func javaString(text string) string {
	pieces := []string{text}
	if suitsRawString(text) && len(text) <= javaStringSize {
		pieces = slices.Collect(strings.Lines(text))
	} else if len(text) > javaStringSize {
		pieces = mapped(slices.Collect(slices.Chunk([]rune(text), javaStringSize)), func(piece []rune) string { return string(piece) })
	}
	if len(pieces) == 1 {
		return quote(text)
	}
	return enclose(`String.join("", `, mapped(pieces, quote), ")", "")
}

const pomXML = `<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>myproject</groupId>
  <artifactId>%s</artifactId>
  <version>1.0</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.source>11</maven.compiler.source>
    <maven.compiler.target>11</maven.compiler.target>
    <!-- Pulumi sets these two when it asks which plugins the program needs. -->
    <mainClass>myproject.App</mainClass>
    <mainArgs/>
  </properties>

  <dependencies>
    <!-- The SDK comes as source: run "mvn install" in sdk/java of a clone of %s. -->
    <dependency>
      <groupId>%s</groupId>
      <artifactId>nomad</artifactId>
      <version>%s</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.0</version>
        <configuration>
          <mainClass>${mainClass}</mainClass>
          <commandlineArgs>${mainArgs}</commandlineArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
`

func javaScaffold(sdk *SDK, name string) map[string]string {
	return map[string]string{
		ProjectFile:  projectHead(name, " java"),
		"pom.xml":    fmt.Sprintf(pomXML, name, sdk.Repository, sdk.names.Java.BasePackage, sdk.version),
		".gitignore": "target/\n",
	}
}
