package adopt

import (
	"fmt"
	"math"
	"strings"

	"github.com/puluminomad/pulumi-nomad/provider/codegen"
)

const readmeStart = `# %[1]s

A Pulumi project for objects that Nomad already had. It finds the cluster through NOMAD_ADDR, NOMAD_TOKEN
and Nomad's other environment variables.

%[2]s    pulumi stack init prod
    pulumi up

The first update imports every resource, waits for nothing, and changes nothing in Nomad. Later updates wait
for each job that they change, as nomad:detach is false in Pulumi.yaml.
See %[3]s/blob/main/docs/adopting.md.

%[4]s

## Destroying, and dropping a trial

%[5]s

%[6]s

`

const dropTrial = `To drop a trial and keep the cluster, remove the stack without destroying it:

    pulumi stack rm --force`

const secretsIntroduction = `## Secrets

No secret of these objects is in the project, and the first update needs none. To make the objects anew on
another cluster, put their secrets into the stack's encrypted configuration with the commands below. To have
the stack also keep a variable's items as they are there, remove the option that ignores changes to them.
`

const readsIntroduction = `## What the jobs read from Consul and Vault

The project does not hold these, and the jobs need them wherever they are rebuilt. A path in braces is
computed when the task starts.
`

func whatDestroyDoes(protected bool) string {
	const harm = "`pulumi destroy` would stop every imported job and delete the other objects, with the data of host volumes,\n" +
		"also where another stack manages them."
	if protected {
		return harm + " They are protected, so it refuses, until you remove a\nresource's protect option and update the stack."
	}
	return harm + " Nothing protects them."
}

// endImports says how one edit turns the import options off. yamlFile is the file of a YAML program.
func endImports(language, yamlFile string) string {
	const reason = "After the first update, end the imports, as Pulumi does not replace a resource that has that option"
	if language != "yaml" {
		return reason + ":\nset the constant `importing`, at the top of the source file, to false."
	}
	return fmt.Sprintf("%s.\nDelete the lines that are marked so:\n\n    sed -i.bak '/import: .* %s/d' %s", reason, codegen.ImportComment, shellWord(yamlFile))
}

func (p *project) secretCommands() (commands []string) {
	for _, s := range p.secrets {
		command := "pulumi config set --secret " + s.key
		if s.of.kind.flag == variableKind {
			command = fmt.Sprintf("nomad var get -namespace=%s -out=json -- %s | jq -c .Items | %s", shellWord(s.of.Namespace), shellWord(s.of.Name), command)
		}
		commands = append(commands, command)
	}
	return commands
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func (r report) readme(p *project, language string, sdk *codegen.SDK) string {
	var install string
	if language != "yaml" {
		install = "    pulumi install\n"
		if !sdk.Released() {
			install = fmt.Sprintf("The SDK is in no registry: install it as %s/blob/main/docs/install.md says. Then:\n\n", sdk.Repository) + install
		}
	}
	start := fmt.Sprintf(readmeStart, p.Name, install, sdk.Repository, endImports(language, codegen.ProjectFile), whatDestroyDoes(p.protect), dropTrial)
	return strings.TrimSpace(start+
		section("## Warnings\n", "- ", r.warnings)+
		section(secretsIntroduction, "    ", p.secretCommands())+
		section(readsIntroduction, "    ", readLines(r.objects, math.MaxInt))+
		section("## Notes\n", "- ", grouped(adopted(r.objects), notesOn, math.MaxInt))+
		section("## Left out\n", "- ", grouped(r.objects, reasonLeftOut, math.MaxInt))) + "\n"
}

// afterWriting is the summary of a new project.
func (r report) afterWriting(p *project, folder string) string {
	return "\n" + r.remarks(namesShown) +
		r.counts(fmt.Sprintf("Wrote %s, whose README.md has the next steps. Its first update imports:", folder)) +
		whatDestroyDoes(p.protect) + "\n" + dropTrial + "\n"
}

// afterAdding is the summary of what was added to a project. It stands in for a README.
func (r report) afterAdding(p *project, to *existingProject, nextStep string) string {
	return "\n" + r.remarks(math.MaxInt) +
		section("Only to make the objects anew elsewhere, set their secrets:", "  ", p.secretCommands()) +
		r.counts("The next update imports:") +
		nextStep + "\n\n" + endImports(to.language, to.entry) + "\n\n" + whatDestroyDoes(p.protect) + "\n" +
		"To drop one from the stack and keep it in the cluster, take it out of the program and run:\n\n    pulumi state delete --force URN\n"
}
