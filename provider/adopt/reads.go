package adopt

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/templates"
)

// outsideRead is something that a job reads from Consul or Vault, and that no project holds.
type outsideRead struct {
	// what is its sort, such as "Consul key".
	what string
	// path is a literal, or the expression that gives it in braces.
	path string
}

const vaultPath = "Vault path"

// readBy says what a call reads at its path, or "" for what a rebuild does not have to bring.
func readBy(call templates.Call) string {
	switch {
	case call.ReadsKeys() && strings.HasPrefix(call.Function, "key"):
		return "Consul key"
	case call.ReadsKeys():
		return "Consul keys under"
	case call.Function == "secrets":
		return "Vault paths under"
	case call.Source() == templates.Vault:
		return vaultPath
	}
	return ""
}

// outsideReads returns what a job's templates and secret blocks read, sorted.
func outsideReads(job *api.Job) []outsideRead {
	found := readSet{}
	for _, group := range job.TaskGroups {
		for _, task := range group.Tasks {
			for _, secret := range task.Secrets {
				if secret.Provider == "vault" {
					found[outsideRead{vaultPath, secret.Path}] = true
				}
			}
			for _, template := range task.Templates {
				found.addTemplate(template)
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b outsideRead) int {
		return cmp.Or(cmp.Compare(a.what, b.what), cmp.Compare(a.path, b.path))
	})
}

type readSet map[outsideRead]bool

func textOf(text *string) string { return *cmp.Or(text, new("")) }

func (found readSet) addTemplate(template *api.Template) {
	parsed, err := templates.Parse(textOf(template.EmbeddedTmpl), textOf(template.LeftDelim), textOf(template.RightDelim))
	if err != nil || textOf(template.SourcePath) != "" {
		found[outsideRead{"Unknown, as it is a file or does not parse: the template for", textOf(template.DestPath)}] = true
		return
	}
	for _, call := range parsed.Calls() {
		path, isLiteral := call.Path()
		if !isLiteral {
			path = "{{ " + path + " }}"
		}
		if what := readBy(call); what != "" {
			found[outsideRead{what, path}] = true
		}
	}
}
