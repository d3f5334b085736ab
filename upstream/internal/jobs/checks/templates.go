package checks

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/templates"
)

// template is a template block.
type template struct {
	*api.Template
	place string
	// parsed is nil if the text is a file on the node, or if there is an error.
	parsed *templates.Template
	err    error
}

func templatesOf(t *api.Task, w wording) []template {
	var all []template
	for i, block := range present(t.Templates) {
		one := template{Template: block, place: fmt.Sprintf("template %d", i+1)}
		if destination := value(block.DestPath); w.shows(destination) {
			one.place = "template " + w.quote(destination)
		}
		if value(block.SourcePath) == "" {
			one.parsed, one.err = templates.Parse(value(block.EmbeddedTmpl), value(block.LeftDelim), value(block.RightDelim))
		}
		all = append(all, one)
	}
	return all
}

func (t template) line(number int) string { return fmt.Sprintf("%s line %d", t.place, number) }

func (t template) calls() []templates.Call {
	if t.parsed == nil {
		return nil
	}
	return t.parsed.Calls()
}

const otherDelimiters = "If the braces are meant for another program, set left_delimiter and right_delimiter."

func templateSyntax(t task) []mistake {
	var found []mistake
	for _, template := range t.templates {
		failure, isSyntax := errors.AsType[*templates.SyntaxError](template.err)
		if !isSyntax {
			continue
		}
		wayOut := "Correct it. " + otherDelimiters
		if failure.Reason == "unexpected EOF" {
			wayOut = "An if, with, range or define lacks its end."
		}
		found = append(found, mistake{template.line(failure.Line), fmt.Sprintf("it does not parse%s. %s", t.reason(failure.Reason), wayOut)})
	}
	return found
}

func unknownTemplateNames(t task) []mistake {
	var found []mistake
	for _, template := range t.templates {
		if template.parsed == nil {
			continue
		}
		// The parser refuses an unknown function wherever it stands, and an unknown template only when it is reached.
		var unknown []string
		for _, call := range template.calls() {
			if !templates.IsFunction(call.Function) && !slices.Contains(unknown, call.Function) && len(unknown) < maxFindings {
				unknown = append(unknown, call.Function)
				found = append(found, mistake{template.line(call.Line), t.explainUnknownFunction(call.Function)})
			}
		}
		for _, inclusion := range template.parsed.Inclusions() {
			if !inclusion.Defined && !inclusion.Conditional {
				found = append(found, mistake{template.line(inclusion.Line),
					fmt.Sprintf("no template %s is defined. Add its define to this same text.", t.quote(inclusion.Name))})
			}
		}
	}
	return found
}

func (t task) explainUnknownFunction(name string) string {
	cause := "there is no function " + t.quote(name)
	meant := nearest(name, templates.Functions())
	if templates.IsFunction(templates.SprigPrefix+name) && !strings.EqualFold(meant, name) {
		meant = templates.SprigPrefix + name
	}
	if meant != "" && t.shows(name) {
		return cause + ". " + didYouMean(meant)
	}
	return cause + ", unless a newer Nomad has added it. Correct the name. " + otherDelimiters
}

func missingVaultBlock(t task) []mistake {
	if t.Vault != nil {
		return nil
	}
	var found []mistake
	for _, template := range t.templates {
		calls := template.calls()
		first := slices.IndexFunc(calls, func(c templates.Call) bool { return c.Source() == templates.Vault && !c.Conditional && len(c.Args) > 0 })
		if first >= 0 {
			found = append(found, mistake{template.line(calls[first].Line), fmt.Sprintf(
				"%s reads from Vault, and the task gets no token for it. Add a vault block to the task.", calls[first].Function)})
		}
	}
	return found
}
