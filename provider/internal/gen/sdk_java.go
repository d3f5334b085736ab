package gen

import (
	"bytes"
	_ "embed"
	"strings"
	"text/template"

	javagen "github.com/pulumi/pulumi-java/pkg/codegen/java"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
)

//go:embed pom.xml.tmpl
var pomTemplate string

// javaSDK is a Maven project. Pulumi's Gradle project would publish under Pulumi's own group.
func (g *Generator) javaSDK(pkg *schema.Package) (Files, error) {
	// Java's Config class cannot mark a value as secret, and its generator would say so at every run.
	for _, setting := range pkg.Config {
		setting.Secret = false
	}
	const withoutGradle = true
	generated, err := javagen.GeneratePackage(tool, pkg, nil, nil, withoutGradle, false)
	if err != nil {
		return nil, err
	}
	files := Files(generated)
	files[".gitignore"] = []byte("target/\n")

	var pom bytes.Buffer
	values := map[string]any{"Group": g.project.JavaBasePackage(), "Package": pkg}
	if err := template.Must(template.New("pom").Parse(pomTemplate)).Execute(&pom, values); err != nil {
		return nil, err
	}
	files["pom.xml"] = pom.Bytes()

	// This tells Pulumi which plugin to download. A Gradle build would write it.
	needs := plugin.PulumiPluginJSON{Resource: true, Name: pkg.Name, Version: g.version.String(), Server: pkg.PluginDownloadURL}
	files["src/main/resources/"+strings.ReplaceAll(g.project.JavaPackage(), ".", "/")+"/plugin.json"], err = needs.JSON()
	return files.under("java"), err
}
