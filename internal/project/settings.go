package project

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
)

// Setting names a published name or a destination. It is read from the environment, then from the
// settings file's `env`.
type Setting string

// The settings that docs/releasing.md describes.
const (
	PyPINameSetting            Setting = "PYPI_NAME"
	NPMNameSetting             Setting = "NPM_NAME"
	DotnetRootNamespaceSetting Setting = "DOTNET_ROOT_NAMESPACE"
	JavaBasePackageSetting     Setting = "JAVA_BASE_PACKAGE"
	PluginDownloadURLSetting   Setting = "PLUGIN_DOWNLOAD_URL"
	PyPIUploadURLSetting       Setting = "PYPI_UPLOAD_URL"
	PyPIIndexURLSetting        Setting = "PYPI_INDEX_URL"
	NPMRegistrySetting         Setting = "NPM_REGISTRY_URL"
	GitRemoteSetting           Setting = "GIT_REMOTE"
)

type form struct {
	pattern *regexp.Regexp
	example string
}

var httpURL = form{regexp.MustCompile(`^https?://[^\s@]+$`), "https://packages.example.com/, with no user or password"}

var settingForms = map[Setting]form{
	PyPINameSetting:            {regexp.MustCompile(`^[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$`), "acme-pulumi-nomad"},
	NPMNameSetting:             {regexp.MustCompile(`^(@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*$`), "@acme/pulumi-nomad"},
	DotnetRootNamespaceSetting: {regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$`), "Acme"},
	JavaBasePackageSetting:     {regexp.MustCompile(`^[a-z_]\w*(\.[a-z_]\w*)*$`), "com.acme"},
	PluginDownloadURLSetting:   {regexp.MustCompile(`^(https?|github|gitlab)://[^\s@]+$`), "https://plugins.example.com/nomad, with no user or password"},
	PyPIUploadURLSetting:       httpURL,
	PyPIIndexURLSetting:        httpURL,
	NPMRegistrySetting:         httpURL,
	GitRemoteSetting:           {regexp.MustCompile(`^[^-]`), "origin"},
}

// Settings lists every setting, sorted.
func Settings() []Setting { return slices.Sorted(maps.Keys(settingForms)) }

// Setting returns the value of a setting, or the fallback when it is not set.
func (p *Project) Setting(name Setting, fallback string) string {
	return cmp.Or(os.Getenv(string(name)), p.Env[string(name)], fallback)
}

func (p *Project) validateSettings() error {
	for name := range p.Env {
		if _, known := settingForms[Setting(name)]; !known {
			return fmt.Errorf("nothing reads env.%s; the settings are %v", name, Settings())
		}
	}
	for _, name := range Settings() {
		// The value is left out of the error, as a refused URL may hold a password.
		if value := p.Setting(name, ""); value != "" && !settingForms[name].pattern.MatchString(value) {
			return fmt.Errorf("%s, from `env` or the environment, must look like %s", name, settingForms[name].example)
		}
	}
	return nil
}
