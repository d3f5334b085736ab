package gen

import (
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/pcl"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/puluminomad/pulumi-nomad/internal/project"
)

// quirks works around the ways in which one of Pulumi's program generators writes code that does not
// compile. The tests in tests/sdk compile every example, so they show when one is needed.
type quirks struct {
	prepare func(*schema.PackageSpec)
	options []pcl.BindOption
	mend    func(code string, pkg *schema.Package, p *project.Project) string
}

var programQuirks = map[string]quirks{
	"go": {mend: mendGo},
	// Java's functions give outputs, which its generator reads as plain values unless it is told.
	"java": {prepare: giveEveryFunctionArguments, options: []pcl.BindOption{pcl.PreferOutputVersionedInvokes}, mend: mendJava},
}

var goPlainCall = regexp.MustCompile(`(\w+), err :?= \w+\.(?:Get|Lookup)\w+\(`)

func mendGo(code string, pkg *schema.Package, _ *project.Project) string {
	for _, resource := range pkg.Resources {
		if resource.IsComponent { // It has no getter.
			continue
		}
		// A call with no resource name is the function's, and not that of the resource's getter.
		name := shortName(resource.Token)
		code = regexp.MustCompile(`\.Get`+name+`((?:Output)?\(ctx, [^"])`).ReplaceAllString(code, ".Lookup"+name+"$1")
	}
	code = strings.ReplaceAll(code, "(ctx, map[string]interface{}{}, nil)", "(ctx)")
	for _, call := range goPlainCall.FindAllStringSubmatch(code, -1) {
		export := regexp.MustCompile(`(?m)(ctx\.Export\("\w+", )(?:pulumi\.\w+\()?(` + call[1] + `\b[\w.\[\]"]*)\)+$`)
		code = export.ReplaceAllString(code, "${1}pulumi.Any($2))")
	}
	return code
}

// giveEveryFunctionArguments keeps the Java generator from a panic. mendJava takes them away again.
func giveEveryFunctionArguments(spec *schema.PackageSpec) {
	for token, function := range spec.Functions {
		if function.Inputs == nil {
			function.Inputs = &schema.ObjectTypeSpec{Type: "object"}
			spec.Functions[token] = function
		}
	}
}

func mendJava(code string, pkg *schema.Package, p *project.Project) string {
	for _, function := range pkg.Functions {
		if function.Inputs == nil || len(function.Inputs.Properties) == 0 {
			args := "G" + shortName(function.Token)[1:] + "Args"
			code = regexp.MustCompile(`import .*\.`+args+`;\n|`+args+`\.builder\(\)\s*\.build\(\)`).ReplaceAllString(code, "")
		}
	}
	return strings.ReplaceAll(code, "import com.pulumi."+pkg.Name+".", "import "+p.JavaPackage()+".")
}
