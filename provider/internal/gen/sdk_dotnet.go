package gen

import (
	"embed"
	"net/http"
	"regexp"
	"strings"
	"sync"

	dotnetgen "github.com/pulumi/pulumi-dotnet/pulumi-language-dotnet/v3/codegen"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

//go:embed logo.png
var logo embed.FS

// The .NET generator gets the package's icon with http.Get, so the icon has a scheme of its own.
var logoURL = sync.OnceValue(func() string {
	http.DefaultTransport.(*http.Transport).RegisterProtocol("embedded", http.NewFileTransportFS(logo))
	return "embedded:///logo.png"
})

func (g *Generator) dotnetSDK(pkg *schema.Package) (Files, error) {
	pkg.LogoURL = logoURL()
	generated, err := dotnetgen.GeneratePackage(tool, pkg, nil, nil)
	if err != nil {
		return nil, err
	}
	for _, resource := range pkg.Resources {
		file := shortName(resource.Token) + ".cs"
		generated[file] = markObsolete(generated[file], resource.Properties)
	}
	return Files(generated).under("dotnet"), nil
}

// markObsolete covers outputs and simple inputs. The generator marks only those with a backing field.
func markObsolete(source []byte, properties []*schema.Property) []byte {
	for _, property := range properties {
		if property.DeprecationMessage == "" {
			continue
		}
		attribute := `[Obsolete(@"` + strings.ReplaceAll(property.DeprecationMessage, `"`, `""`) + "\")]\n        "
		declaration := regexp.MustCompile(`\[(In|Out)put\("` + property.Name + `".*\n +public `)
		source = declaration.ReplaceAllFunc(source, func(found []byte) []byte { return append([]byte(attribute), found...) })
	}
	return source
}
