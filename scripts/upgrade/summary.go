package main

import (
	"fmt"
	"strings"

	"github.com/puluminomad/pulumi-nomad/internal/schemadiff"
)

// listLimit keeps the summary within the size of a pull request's description.
const listLimit = 150

type versionChange struct{ name, from, to string }

// summary is what an upgrade did, as far as it got.
type summary struct {
	versions   []versionChange
	passedOver []string
	schema     *schemadiff.Report
	majorRises bool
	gaps       string
	apiGaps    string
	checked    string
	failure    error
}

func (s *summary) passOver(module, version string, reason error) {
	lines := strings.Split(strings.TrimSpace(reason.Error()), "\n")
	s.passedOver = append(s.passedOver, fmt.Sprintf("`%s` %s: %s", module, version, strings.TrimSpace(lines[len(lines)-1])))
}

func (s *summary) markdown() string {
	var sections []string
	add := func(title, body string) { sections = append(sections, "## "+title+"\n\n"+body+"\n") }
	if s.failure != nil {
		add("The upgrade failed", "```\n"+s.failure.Error()+"\n```")
	}
	if len(s.versions) > 0 {
		add("Versions", s.versionTable())
	}
	if len(s.passedOver) > 0 {
		add("Newer versions that could not be used", bullets(s.passedOver))
	}
	if s.schema != nil {
		var additions, breaking []string
		for _, change := range s.schema.Additions {
			additions = append(additions, "`"+change.Path+"`")
		}
		for _, change := range s.schema.Breaking {
			breaking = append(breaking, "`"+change.String()+"`")
		}
		add("Schema additions", bullets(additions))
		if s.majorRises && len(breaking) > 0 {
			add("Breaking changes, accepted as the major version rises", bullets(breaking))
		} else {
			add("Breaking changes", bullets(breaking))
		}
	}
	if s.apiGaps != "" {
		add("Fields of nomad/api that no input covers", s.apiGaps)
	}
	if s.gaps != "" {
		add("Compared with the other provider", s.gaps)
	}
	if s.checked != "" {
		add("Checks", "`"+s.checked+"` passed.")
	} else if s.failure == nil {
		add("Checks", "None were run, as no file changed.")
	}
	return strings.Join(sections, "\n")
}

func (s *summary) versionTable() string {
	rows := []string{"| Part | From | To |", "| --- | --- | --- |"}
	for _, v := range s.versions {
		to := "**" + v.to + "**"
		if v.to == v.from {
			to = "unchanged"
		}
		rows = append(rows, fmt.Sprintf("| %s | %s | %s |", v.name, v.from, to))
	}
	return strings.Join(rows, "\n")
}

func bullets(items []string) string {
	if len(items) == 0 {
		return "None."
	}
	if extra := len(items) - listLimit; extra > 0 {
		items = append(items[:listLimit:listLimit], fmt.Sprintf("and %d more", extra))
	}
	return "- " + strings.Join(items, "\n- ")
}
