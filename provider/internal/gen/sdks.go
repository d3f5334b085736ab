package gen

import (
	"fmt"
	"maps"
	"os"
)

const tool = "pulumi-tfgen-nomad"

// SDKs generates the SDKs of the named languages, with paths relative to sdk/. Each one's doc
// comments have the examples and the names of its own language.
func (m *Manual) SDKs(languageNames []string) (Files, error) {
	all := Files{}
	for _, name := range languageNames {
		if !m.project.HasLanguage(name) {
			return nil, fmt.Errorf("language %q is not one of this project's: %v", name, m.project.Languages)
		}
		files, err := m.sdk(name)
		if err != nil {
			return nil, fmt.Errorf("the %s SDK: %w", name, err)
		}
		maps.Copy(all, files)
	}
	return all, nil
}

func (m *Manual) sdk(name string) (Files, error) {
	l := languages[name]
	examples, err := m.Examples(name)
	if err != nil {
		return nil, err
	}
	spec, err := m.spec()
	if err != nil {
		return nil, err
	}
	spec.Version = m.version.String()
	l.respell(spec)
	editTexts(spec, func(path string, description, _ *string) {
		*description += section("Example Usage", codeBlock(l.fence, examples[path])) +
			section("Import", m.snippets[path].importing)
	})
	pkg, err := bind(spec)
	if err != nil {
		return nil, err
	}
	files, err := l.sdk(m.Generator, pkg)
	if err != nil {
		return nil, err
	}
	files[name+"/README.md"] = m.readme(l)
	files[name+"/LICENSE"], err = os.ReadFile(m.project.Path("LICENSE"))
	return files, err
}

func (g *Generator) readme(l language) []byte {
	return fmt.Appendf(nil, `# Nomad provider for Pulumi: %s SDK

%s

The [project's page](%s) has the manual, the reference and examples.
The project is not affiliated with Pulumi or HashiCorp.
`, l.title, packageDescription, g.project.RepositoryURL())
}
