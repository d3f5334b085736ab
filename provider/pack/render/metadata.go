package render

import "cmp"

// metadata is a pack's metadata.hcl.
type metadata struct {
	App struct {
		URL    string `hcl:"url"`
		Author string `hcl:"author,optional"`
	} `hcl:"app,block"`
	Pack struct {
		Name        string `hcl:"name"`
		Version     string `hcl:"version"`
		Description string `hcl:"description,optional"`
		Alias       string `hcl:"alias,optional"`
		URL         string `hcl:"url,optional"`
	} `hcl:"pack,block"`
	Integration *struct {
		Identifier string   `hcl:"identifier"`
		Name       string   `hcl:"name,optional"`
		Flags      []string `hcl:"flags,optional"`
	} `hcl:"integration,block"`
	Dependencies []dependency `hcl:"dependency,block"`
}

type dependency struct {
	Name    string `hcl:"name,label"`
	Alias   string `hcl:"alias,optional"`
	Source  string `hcl:"source,optional"`
	Ref     string `hcl:"ref,optional"`
	Enabled *bool  `hcl:"enabled,optional"`
}

// id is what the dependency goes by in templates and in the names of variables.
func (d dependency) id() string { return cmp.Or(d.Alias, d.Name) }

func (d dependency) enabled() bool { return d.Enabled == nil || *d.Enabled }

// forTemplates returns the metadata of the pack in dir as templates see it.
func (m *metadata) forTemplates(dir string) map[string]any {
	dependencies := []map[string]any{}
	for _, d := range m.Dependencies {
		dependencies = append(dependencies, map[string]any{d.id(): map[string]any{
			"id": d.id(), "name": d.Name, "alias": d.Alias, "source": d.Source, "enabled": d.enabled(),
		}})
	}
	all := map[string]any{
		"app": map[string]any{"url": m.App.URL},
		"pack": map[string]any{
			"name": m.Pack.Name, "description": m.Pack.Description, "version": m.Pack.Version, "path": dir,
		},
		"dependencies": dependencies,
	}
	if i := m.Integration; i != nil {
		all["integration"] = map[string]any{"identifier": i.Identifier, "name": i.Name, "flags": i.Flags}
	}
	return all
}
