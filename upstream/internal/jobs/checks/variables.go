package checks

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// variableRead is a nomadVar that every rendering reaches, with a literal path.
type variableRead struct{ place, namespace, path string }

// variableAddress leaves out an address with a region, path@namespace.region, which the Cluster cannot tell of.
var variableAddress = regexp.MustCompile(`^([^@]+)(?:@([\w-]+))?$`)

func (t task) variableReads() []variableRead {
	var reads []variableRead
	for _, template := range t.templates {
		for _, call := range template.calls() {
			address, literal := call.Path()
			if call.Function != "nomadVar" || call.Conditional || !literal {
				continue
			}
			parts := variableAddress.FindStringSubmatch(strings.Trim(strings.TrimSpace(address), "/"))
			if parts == nil {
				continue
			}
			read := variableRead{template.line(call.Line), cmp.Or(parts[2], t.group.namespace), parts[1]}
			isRepeat := slices.ContainsFunc(reads, func(r variableRead) bool { return r.namespace == read.namespace && r.path == read.path })
			if !isRepeat && len(reads) < maxVariableReads {
				reads = append(reads, read)
			}
		}
	}
	return reads
}

// maxVariableReads bounds the requests that one task can cause.
const maxVariableReads = 100

func (t task) nameVariable(read variableRead) string {
	if read.namespace == t.group.namespace {
		return "the variable " + t.quote(read.path)
	}
	return fmt.Sprintf("the variable %s in namespace %s", t.quote(read.path), t.quote(read.namespace))
}

func missingVariables(t task) []mistake {
	var found []mistake
	for _, read := range t.variableReads() {
		if !t.group.cluster.LacksVariable(read.namespace, read.path) || t.group.jobMayWrite(read) {
			continue
		}
		wayOut := "Create it, make the job depend on the Variable that does, or guard the read with nomadVarExists."
		if strings.Contains(read.path, "${") {
			wayOut = "Nomad does not interpolate a template's text. Build the path with printf and env."
		}
		found = append(found, mistake{read.place, fmt.Sprintf("%s does not exist, and the task would wait for it. %s", t.nameVariable(read), wayOut)})
	}
	return found
}

// jobMayWrite tells whether a task of the job, such as one that runs first, could make the variable.
func (g group) jobMayWrite(read variableRead) bool {
	for _, writers := range present(g.job.TaskGroups) {
		for _, writer := range present(writers.Tasks) {
			if !hasIdentity(writer) {
				continue
			}
			identity := workload{g.namespace, value(g.job.ID), value(writers.Name), writer.Name}
			if allowed, known := identity.may("write", read, g.cluster); allowed || !known {
				return true
			}
		}
	}
	return false
}

func forbiddenVariables(t task) []mistake {
	identity := workload{t.group.namespace, value(t.group.job.ID), t.group.name(), t.Name}
	var found []mistake
	for _, read := range t.variableReads() {
		if allowed, known := identity.may("read", read, t.group.cluster); allowed || !known {
			continue
		}
		wayOut := fmt.Sprintf("Grant it with an AclPolicy whose jobAcl names the job, or keep the items in %q.", "nomad/jobs/"+identity.job)
		if identity.owns(read) {
			wayOut = "A policy that is tied to the job names this path without read. Add that capability."
		}
		found = append(found, mistake{read.place, fmt.Sprintf("the task's identity may not read %s. %s", t.nameVariable(read), wayOut)})
	}
	return found
}
