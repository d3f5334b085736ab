package checks

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

func unresolvedReferences(t task) []mistake {
	if t.table.Keys == nil {
		return nil
	}
	variables := sync.OnceValue(t.environment)
	var found []mistake
	eachString("config", t.Config, func(place, source string) {
		parsed := interpret(source)
		if parsed.malformed != "" {
			found = append(found, mistake{place, t.explainMalformed(parsed.malformed)})
		}
		for _, name := range parsed.references {
			// Of env["NAME"], the client looks NAME up among the variables.
			name = strings.TrimPrefix(name, "env.")
			if len(found) < maxFindings && !variables().mayHave(name) {
				found = append(found, mistake{place, t.explainUnresolved(name, variables())})
			}
		}
	})
	return found
}

// eachString visits the keys of maps too, which the client interpolates like values.
func eachString(place string, raw any, visit func(place, source string)) {
	switch raw := raw.(type) {
	case string:
		visit(place, raw)
	case []any:
		for i, item := range raw {
			eachString(itemPlace(place, i, len(raw)), item, visit)
		}
	case map[string]any:
		for _, name := range (block{values: raw}).names() {
			visit(place, name)
			eachString(place+"."+shortened(name), raw[name], visit)
		}
	}
}

func (t task) explainMalformed(sequence string) string {
	opening, shown := "${", redact.Hidden
	if strings.HasPrefix(sequence, "%{") {
		opening = "%{"
	}
	if t.shows(sequence) {
		shown = shortened(sequence)
	}
	return fmt.Sprintf("the client reads %s as its own interpolation, and cannot parse it. Correct it, or to pass it on as text, %s.", shown, howToEscape(opening))
}

// howToEscape names both forms, since HCL unescapes a job file once and the client does so again.
func howToEscape(opening string) string {
	sign := opening[:1]
	return fmt.Sprintf("start it with %s in a job file, or with %s in a spec or JSON", sign+sign+opening, sign+opening)
}

func (t task) explainUnresolved(name string, variables environment) string {
	shown := redact.Hidden
	if t.shows(name) {
		shown = shortened(name)
	}
	cause := "the client cannot resolve ${" + shown + "}"
	suggest := func(otherwise string) string {
		meant := nearest(name, slices.Sorted(maps.Keys(variables.names)))
		if meant == "" || !t.shows(name) {
			return otherwise
		}
		return "Did you mean ${" + meant + "}?"
	}
	switch {
	case portPrefixOf(name) != "":
		label := strings.TrimPrefix(name, portPrefixOf(name))
		if slices.Contains(t.group.portLabels(), label) {
			return fmt.Sprintf("%s, as a variable has _ where the port's label has -. %s", cause, suggest("Write _."))
		}
		return fmt.Sprintf("%s, as the group has no such port. %s", cause, suggest("Add the port to the group's network block."))
	case strings.HasPrefix(name, metaPrefix):
		return fmt.Sprintf("%s, as no meta block gives that variable. %s", cause, suggest("Add the key to the meta of the job, group or task."))
	case strings.HasPrefix(name, "NOMAD_"), strings.HasPrefix(name, "node."):
		return fmt.Sprintf("%s, as Nomad does not set it for this task. %s", cause,
			suggest("Correct the name, or skip this rule if a newer Nomad has added it."))
	}
	return strings.TrimSpace(fmt.Sprintf("%s, as the task has no such variable. If it is the shell's, drop the braces, or %s. %s",
		cause, howToEscape("${"), suggest("Otherwise set it in the task's env block.")))
}
