package await

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/nomad/api"
)

// unnamedTemplate is what Nomad's events call a template whose text is in the job.
const unnamedTemplate = "(dynamic)"

var (
	// dependency matches one entry of a "Missing" event, such as vault.read(secret/data/db).
	dependency = regexp.MustCompile(`([a-z_.]+)(?:\((.*?)\))?(?:, |$)`)
	// Nomad lists three dependencies, and counts the rest.
	moreDependencies = regexp.MustCompile(`, and (\d+) more$`)
	// culprit matches the part of a template that an error quotes.
	culprit = regexp.MustCompile(`function "(\w+)" not defined| at <(.+?)(?:\.\.\.)?>: `)
)

// kindOf names what a dependency of consul-template asks for, or is empty for a rare one.
func kindOf(query string) string {
	switch query {
	case "kv.block", "kv.get":
		return "Consul key"
	case "health.service", "health.connect", "catalog.service":
		return "Consul service"
	case "vault.read", "vault.write", "vault.list", "vault.pki":
		return "Vault secret"
	case "nomad.var.block", "nomad.var.get":
		return "variable"
	case "nomad.service":
		return "Nomad service"
	}
	return ""
}

// explainMissing words the list of a "Missing" event, with the template that asks for each entry.
func explainMissing(task *api.Task, list string) string {
	var rest string
	if more := moreDependencies.FindStringSubmatch(list); more != nil {
		list, rest = strings.TrimSuffix(list, more[0]), more[0]
	}
	var needs []string
	for _, match := range dependency.FindAllStringSubmatch(list, -1) {
		// A namespace, a datacenter or a filter may follow the name.
		name := match[2]
		if end := strings.IndexAny(name, "@|?"); end >= 0 {
			name = name[:end]
		}
		need := strings.TrimSuffix(match[0], ", ")
		if kind := kindOf(match[1]); kind != "" {
			need = fmt.Sprintf("the %s %q", kind, name)
		}
		if asker := askerOf(task, name); asker != "" {
			need += " for " + asker
		}
		needs = append(needs, need)
	}
	return "waits for what is missing, or what it may not read: " + cmp.Or(strings.Join(needs, ", "), list) + rest
}

// askerOf names the secret block or the template that reads something.
func askerOf(task *api.Task, name string) string {
	for _, secret := range task.Secrets {
		if secret.Path == name {
			return fmt.Sprintf("the secret block %q", secret.Name)
		}
	}
	return nameTemplate(task, strconv.Quote(name), name)
}

func nameFailedTemplate(task *api.Task, message string) string {
	var clues []string
	if match := culprit.FindStringSubmatch(message); match != nil {
		clues = append(clues, cmp.Or(match[1], match[2]))
	}
	return cmp.Or(nameTemplate(task, clues...), "a template")
}

// nameTemplate names by their destinations the templates whose text has the first clue that any has. Nomad
// does not say which one it means, so without such a clue it may be any.
func nameTemplate(task *api.Task, clues ...string) string {
	candidates := task.Templates
	for _, clue := range clues {
		lacksClue := func(t *api.Template) bool { return !strings.Contains(textOf(t), clue) }
		if matching := slices.DeleteFunc(slices.Clone(task.Templates), lacksClue); len(matching) > 0 {
			candidates = matching
			break
		}
	}
	var destinations []string
	for _, template := range candidates {
		destinations = append(destinations, strconv.Quote(*cmp.Or(template.DestPath, new(""))))
	}
	if len(destinations) == 0 {
		return ""
	}
	return "the template " + strings.Join(destinations, " or ")
}

// textOf is empty for a template whose text is in a file on the node.
func textOf(template *api.Template) string { return *cmp.Or(template.EmbeddedTmpl, new("")) }
