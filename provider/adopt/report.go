package adopt

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/puluminomad/pulumi-nomad/provider/codegen"
)

const (
	// namesShown is how many objects a line on the terminal names. The project's README has them all.
	namesShown = 8

	jobSecretsWarning = "The text and the variables of a job are written as Nomad has them, and may hold secrets: " +
		"read them before you commit the project."
	partialViewWarning = "The token is not a management token. Nomad hides what it may not list, and which variables " +
		"are locks, so the project and the list of what is left out may be incomplete."
)

// label names an object for a reader, with no character that a terminal would act on.
func (o *object) label() string {
	name := o.Name
	if o.Namespace != "" {
		name += "@" + o.Namespace
	}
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
		names := labels[heading]
		if len(names) > most {
			names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
		}
		lines = append(lines, heading+": "+strings.Join(names, ", "))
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

func (r report) remarks() string {
	return section("Left out:", "  ", grouped(r.objects, reasonLeftOut, namesShown)) +
		section("Notes:", "  ", grouped(adopted(r.objects), notesOn, namesShown)) +
		section("Warnings:", "  ", r.warnings)
}

// summary ends with a count by kind.
func (r report) summary(folder string) string {
	counts := map[string]int{}
	objects := adopted(r.objects)
	for _, o := range objects {
		counts[o.kind.flag]++
	}
	var lines []string
	for _, k := range kinds() {
		if counts[k.flag] > 0 {
			lines = append(lines, fmt.Sprintf("%5d %s", counts[k.flag], k.flag))
		}
	}
	heading := fmt.Sprintf("Wrote %s, whose README.md has the next steps. Its first update imports:", folder)
	return r.remarks() + strings.TrimSuffix(section(heading, "", lines), "\n")
}

const readmeStart = `# %[1]s

A Pulumi project for objects that Nomad already had. It finds the cluster through NOMAD_ADDR, NOMAD_TOKEN
and Nomad's other environment variables.

%[2]s    pulumi stack init prod
    pulumi up

The first update imports every resource, and changes nothing in Nomad. After it, remove the import options:
Pulumi does not replace a resource that has one. See %[3]s/blob/main/docs/adopting.md.

`

const secretsIntroduction = `## Secrets

No secret of these objects is in the project, and the first update needs none. To make the objects anew on
another cluster, put their secrets into the stack's encrypted configuration with the commands below. To have
the stack also keep a variable's items as they are there, remove the option that ignores changes to them.
`

func (r report) readme(p *project, language string, sdk *codegen.SDK) string {
	var install string
	if language != "yaml" {
		install = "    pulumi install\n"
		if !sdk.Released() {
			install = fmt.Sprintf("The SDK is in no registry: install it as %s/blob/main/docs/install.md says. Then:\n\n", sdk.Repository) + install
		}
	}
	var commands []string
	for _, s := range p.secrets {
		command := "pulumi config set --secret " + s.key
		if s.of.kind.flag == variableKind {
			command = fmt.Sprintf("nomad var get -namespace=%s -out=json -- %s | jq -c .Items | %s", shellWord(s.of.Namespace), shellWord(s.of.Name), command)
		}
		commands = append(commands, command)
	}
	return strings.TrimSpace(fmt.Sprintf(readmeStart, p.Name, install, sdk.Repository)+
		section("## Warnings\n", "- ", r.warnings)+
		section(secretsIntroduction, "    ", commands)+
		section("## Notes\n", "- ", grouped(adopted(r.objects), notesOn, math.MaxInt))+
		section("## Left out\n", "- ", grouped(r.objects, reasonLeftOut, math.MaxInt))) + "\n"
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
