// Package project reads .ci-mgmt.yaml and derives from it every name under which the provider is
// built and published. Generators and release scripts use it; the plugin does not.
package project

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// File is the name of the settings file, which also marks the root of the repository.
const File = ".ci-mgmt.yaml"

var (
	knownLanguages   = []string{"nodejs", "python", "go", "dotnet", "java"}
	providerName     = regexp.MustCompile(`^[a-z][a-z0-9]*$`)
	organizationName = regexp.MustCompile(`^[A-Za-z0-9]+(-[A-Za-z0-9]+)*$`)
)

// Project is the content of the settings file, under ci-mgmt's key names.
type Project struct {
	Provider     string            `yaml:"provider"`
	Organization string            `yaml:"organization"`
	MajorVersion int               `yaml:"major-version"`
	Languages    []string          `yaml:"languages"`
	Env          map[string]string `yaml:"env"`

	// Root is the absolute path of the repository.
	Root string `yaml:"-"`
}

// Root finds the repository that holds the working directory.
func Root() (string, error) {
	start, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for dir := start; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, File)); err == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return "", fmt.Errorf("no %s in %s or above it: run this inside the repository", File, start)
		}
	}
}

// Load reads the settings of the repository that holds the working directory.
func Load() (*Project, error) {
	root, err := Root()
	if err != nil {
		return nil, err
	}
	return LoadFrom(root)
}

// LoadFrom reads the settings of the repository at root.
func LoadFrom(root string) (*Project, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(root, File))
	if err != nil {
		return nil, err
	}
	p, err := Parse(text)
	if err != nil {
		return nil, err
	}
	p.Root = root
	return p, nil
}

// Parse reads the text of a settings file. The result has no Root.
func Parse(text []byte) (*Project, error) {
	var p Project
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&p); err != nil {
		return nil, fmt.Errorf("%s: %w", File, err)
	}
	if err := p.validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", File, err)
	}
	return &p, nil
}

// Path joins a slash-separated path within the repository to its root.
func (p *Project) Path(elem ...string) string {
	return filepath.Join(p.Root, filepath.Join(elem...))
}

// HasLanguage reports whether an SDK is generated for the language.
func (p *Project) HasLanguage(language string) bool {
	return slices.Contains(p.Languages, language)
}

func (p *Project) validate() error {
	switch {
	case !providerName.MatchString(p.Provider):
		return fmt.Errorf("provider %q must be lower-case letters and digits", p.Provider)
	case !organizationName.MatchString(p.Organization):
		return fmt.Errorf("organization %q must be a GitHub name: letters, digits and single hyphens", p.Organization)
	case p.MajorVersion < 2:
		return errors.New("major-version must be 2 or more, as it ends the path of the Go SDK's module")
	case len(p.Languages) == 0:
		return fmt.Errorf("languages must list some of %s", strings.Join(knownLanguages, ", "))
	}
	for _, language := range p.Languages {
		if !slices.Contains(knownLanguages, language) {
			return fmt.Errorf("language %q is not one of %s", language, strings.Join(knownLanguages, ", "))
		}
	}
	return p.validateSettings()
}
