package gen

import (
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"

	"github.com/puluminomad/pulumi-nomad/internal/project"
)

const packageDescription = "Manage HashiCorp Nomad with Pulumi: jobs, namespaces, ACLs, variables, volumes and nodes."

// withMetadata adds what registries and SDK generators need to know, and the plugin does not.
func withMetadata(info tfbridge.ProviderInfo, p *project.Project) tfbridge.ProviderInfo {
	info.DisplayName = "Nomad"
	info.Description = packageDescription
	info.Keywords = []string{"pulumi", p.Provider, "category/infrastructure"}
	info.License = "Apache-2.0"
	info.Publisher = p.Organization
	info.Homepage = p.RepositoryURL()
	info.Repository = p.RepositoryURL()
	info.PluginDownloadURL = p.PluginDownloadURL()
	info.NoDanglingReferences = true

	// With any other value, the bridge writes READMEs that call this a work derived from HashiCorp's.
	noOtherLicense := tfbridge.UnlicensedLicenseType
	info.TFProviderLicense = &noOtherLicense

	info.JavaScript = &tfbridge.JavaScriptInfo{
		PackageName:          p.NPMName(),
		TypeScriptVersion:    "^5.0.0",
		RespectSchemaVersion: true,
	}
	info.Python = &tfbridge.PythonInfo{PackageName: p.PythonModule(), RespectSchemaVersion: true}
	info.Python.PyProject.Enabled = true
	info.Golang = &tfbridge.GolangInfo{
		ImportBasePath:                 p.GoImportPath(),
		GenerateResourceContainerTypes: true,
		RespectSchemaVersion:           true,
	}
	info.CSharp = &tfbridge.CSharpInfo{RootNamespace: p.DotnetRootNamespace(), RespectSchemaVersion: true}
	info.Java = &tfbridge.JavaInfo{BasePackage: p.JavaBasePackage()}
	return info
}
