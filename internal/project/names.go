package project

import (
	"fmt"
	"strings"
)

// RepositoryName is the name of the git repository, such as pulumi-nomad.
func (p *Project) RepositoryName() string { return "pulumi-" + p.Provider }

// Module is the path of the root Go module.
func (p *Project) Module() string {
	return "github.com/" + p.Organization + "/" + p.RepositoryName()
}

// SDKModule is the path of the Go module in sdk/.
func (p *Project) SDKModule() string { return fmt.Sprintf("%s/sdk/v%d", p.Module(), p.MajorVersion) }

// GoImportPath is the package that Go programs import.
func (p *Project) GoImportPath() string { return p.SDKModule() + "/go/" + p.Provider }

// RepositoryURL is the project's home page.
func (p *Project) RepositoryURL() string { return "https://" + p.Module() }

// PluginBinary is the name of the executable that the Pulumi engine starts.
func (p *Project) PluginBinary() string { return "pulumi-resource-" + p.Provider }

// PluginDownloadURL is where the Pulumi CLI fetches the plugin. Without it, the CLI would fetch
// Pulumi's own plugin of the same name.
func (p *Project) PluginDownloadURL() string {
	return p.Setting(PluginDownloadURLSetting, "github://api.github.com/"+p.Organization+"/"+p.RepositoryName())
}

// PythonModule is what Python programs import, whatever the distribution is called.
func (p *Project) PythonModule() string { return "pulumi_" + p.Provider }

// PyPIName is what `pip install` is given.
func (p *Project) PyPIName() string {
	return p.Setting(PyPINameSetting, strings.ToLower(p.Organization)+"-"+p.RepositoryName())
}

// NPMName is what `npm install` is given, and what Node.js programs import.
func (p *Project) NPMName() string {
	return p.Setting(NPMNameSetting, "@"+strings.ToLower(p.Organization)+"/"+p.RepositoryName())
}

// DotnetRootNamespace is the first part of the .NET namespace and of the NuGet package's name.
func (p *Project) DotnetRootNamespace() string {
	return p.Setting(DotnetRootNamespaceSetting, identifier(pascalCase(p.Organization)))
}

// NuGetName is the .NET package's name, and the namespace of its types.
func (p *Project) NuGetName() string { return p.DotnetRootNamespace() + "." + pascalCase(p.Provider) }

// JavaBasePackage is the Maven group, and the parent of the Java package.
func (p *Project) JavaBasePackage() string {
	organization := identifier(strings.ReplaceAll(strings.ToLower(p.Organization), "-", "_"))
	return p.Setting(JavaBasePackageSetting, "io.github."+organization)
}

// JavaPackage is what Java programs import.
func (p *Project) JavaPackage() string { return p.JavaBasePackage() + "." + p.Provider }

func pascalCase(name string) string {
	words := strings.Split(name, "-")
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

// identifier makes a name that starts with a digit, as a GitHub name may, legal in C# and Java.
func identifier(name string) string {
	if name[0] >= '0' && name[0] <= '9' {
		return "_" + name
	}
	return name
}
