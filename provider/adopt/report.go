package adopt

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	// namesShown is how many objects a line on the terminal names, if a README has them all.
	namesShown = 8

	jobSecretsWarning = "The text and the variables of a job are written as Nomad has them, and may hold secrets: " +
		"read them before you commit the project."
	noExportWarning    = "No stack was given with -except, so this may add objects that the project or another one manages already."
	partialViewWarning = "The token is not a management token. Nomad hides what it may not list, and which variables " +
		"are locks, so the project and the list of what is left out may be incomplete."
)

// label names an object for a reader, with no character that a terminal would act on.
func (o *object) label() string {
	name := o.Name
	if o.Namespace != "" {
		name += "@" + o.Namespace
	}
	return printable(name)
}

func printable(name string) string {
	if !plainName.MatchString(name) {
		return strconv.Quote(name)
	}
	return name
}

var plainName = regexp.MustCompile(`^[\w*@./~-]+$`)

// grouped returns a line for each kind and remark, with up to most names.
func grouped(objects []*object, remarks func(*object) []string, most int) (lines []string) {
	var headings []string
	labels := map[string][]string{}
	for _, o := range objects {
		for _, remark := range remarks(o) {
			heading := fmt.Sprintf("%s (%s)", o.kind.flag, strings.TrimSuffix(remark, "."))
			if labels[heading] == nil {
				headings = append(headings, heading)
			}
			labels[heading] = append(labels[heading], o.label())
		}
	}
	for _, heading := range headings {
		lines = append(lines, heading+": "+strings.Join(atMost(labels[heading], most), ", "))
	}
	return lines
}

func atMost(texts []string, most int) []string {
	if len(texts) <= most {
		return texts
	}
	return append(texts[:most:most], fmt.Sprintf("and %d more", len(texts)-most))
}

// readLines returns a line for each thing that jobs read outside Nomad, with up to most of those jobs.
func readLines(objects []*object, most int) (lines []string) {
	readers := map[string][]string{}
	for _, o := range objects {
		for _, read := range o.reads {
			path := read.path
			if strings.ContainsFunc(path, func(r rune) bool { return !unicode.IsPrint(r) }) {
				path = strconv.Quote(path)
			}
			readers[read.what+" "+path] = append(readers[read.what+" "+path], o.label())
		}
	}
	for _, read := range slices.Sorted(maps.Keys(readers)) {
		lines = append(lines, read+": "+strings.Join(atMost(readers[read], most), ", "))
	}
	return lines
}

func reasonLeftOut(o *object) []string {
	if o.leftOut == "" {
		return nil
	}
	return []string{o.leftOut}
}

func notesOn(o *object) []string { return o.notes }

// section returns nothing if there are no lines.
func section(heading, lineStart string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return heading + "\n" + lineStart + strings.Join(lines, "\n"+lineStart) + "\n\n"
}

// report is what the command has to say of a cluster.
type report struct {
	objects  []*object
	warnings []string
}

// remarks names up to most things in each list.
func (r report) remarks(most int) string {
	return section("Left out:", "  ", grouped(r.objects, reasonLeftOut, min(most, namesShown))) +
		section("Notes:", "  ", grouped(adopted(r.objects), notesOn, most)) +
		section("Read by the jobs, and not in the project:", "  ", atMost(readLines(r.objects, most), most)) +
		section("Warnings:", "  ", r.warnings)
}

// counts has a line for each kind.
func (r report) counts(heading string) string {
	counts := map[string]int{}
	for _, o := range adopted(r.objects) {
		counts[o.kind.flag]++
	}
	var lines []string
	for _, k := range kinds() {
		if counts[k.flag] > 0 {
			lines = append(lines, fmt.Sprintf("%5d %s", counts[k.flag], k.flag))
		}
	}
	return section(heading, "", lines)
}
