package gen

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	dotnetgen "github.com/pulumi/pulumi-dotnet/pulumi-language-dotnet/v3/codegen"
	javagen "github.com/pulumi/pulumi-java/pkg/codegen/java"
	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	nodegen "github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/pcl"
	pythongen "github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

type language struct {
	title string
	// fence labels a Markdown code block.
	fence string
	// spell turns a camelCase name of the schema into the language's.
	spell func(name string) string
	// lookup replaces the `get` of a function that has the name of a resource's getter.
	lookup  string
	program func(*pcl.Program) (map[string][]byte, hcl.Diagnostics, error)
	// sdk returns paths relative to sdk/.
	sdk func(*Generator, *schema.Package) (Files, error)
}

// languages has the names that .ci-mgmt.yaml uses.
var languages = map[string]language{
	"nodejs": {"TypeScript", "typescript", unchanged, "get", nodegen.GenerateProgram, (*Generator).nodeSDK},
	"python": {"Python", "python", pythongen.PyName, "get", pythongen.GenerateProgram, (*Generator).pythonSDK},
	"go":     {"Go", "go", gogen.Title, "lookup", gogen.GenerateProgram, (*Generator).goSDK},
	"dotnet": {"C#", "csharp", gogen.Title, "get", dotnetgen.GenerateProgram, (*Generator).dotnetSDK},
	"java":   {"Java", "java", unchanged, "get", javagen.GenerateProgram, (*Generator).javaSDK},
}

func unchanged(name string) string { return name }

// mention matches a function's name, and a path of properties that opens a code span. A single word
// in lower case is left alone, as it may just as well be a value.
var mention = regexp.MustCompile("\\bget[A-Z]\\w*|`[a-z][a-z0-9.]*[A-Z][A-Za-z0-9.]*[`:]")

// respell gives the properties and functions that the schema's texts mention the language's names.
func (l language) respell(spec *schema.PackageSpec) {
	spellings := map[string]string{}
	editTexts(spec, func(path string, _, _ *string) {
		if _, property, found := strings.Cut(path, "."); found {
			spellings[property] = l.spell(property)
		}
	})
	for token := range spec.Functions {
		spellings[shortName(token)] = l.spell(shortName(token))
	}
	for token, resource := range spec.Resources {
		if function := "get" + shortName(token); spellings[function] != "" && !resource.IsComponent {
			spellings[function] = l.spell(l.lookup + shortName(token))
		}
	}
	respell := func(match string) string {
		path := strings.Trim(match, "`:")
		names := strings.Split(path, ".")
		for i, name := range names {
			if names[i] = spellings[name]; names[i] == "" {
				return match
			}
		}
		return strings.Replace(match, path, strings.Join(names, "."), 1)
	}
	editTexts(spec, func(_ string, description, deprecation *string) {
		*description = mention.ReplaceAllStringFunc(*description, respell)
		*deprecation = mention.ReplaceAllStringFunc(*deprecation, respell)
	})
}

// shortName is the last part of a token: Job, or getJob.
func shortName(token string) string { return token[strings.LastIndex(token, ":")+1:] }
