package gen

import (
	"embed"
	"net/http"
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
	return Files(generated).under("dotnet"), err
}
