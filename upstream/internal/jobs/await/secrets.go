package await

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

var (
	// variableRead matches a call of nomadVar, with its argument if that is a plain string.
	variableRead = regexp.MustCompile(`\bnomadVar\b(?:\s+"([^"\\]*)"|\s+` + "`([^`]*)`" + `)?`)
	// variablePath matches the paths that Nomad allows. Another, as with "..", could name some other endpoint.
	variablePath = regexp.MustCompile(`^[\w~/-]{1,128}$`)
)

// variablesRead returns the variables that a task's templates read, each as path[@namespace[.region]].
// complete is false if there may be others: when a path is computed, or a template's text is not in the job.
func variablesRead(task *api.Task) (names []string, complete bool) {
	complete = true
	for _, template := range task.Templates {
		complete = complete && textOf(template) != ""
		for _, match := range variableRead.FindAllStringSubmatch(textOf(template), -1) {
			name := cmp.Or(match[1], match[2])
			if path, _, _ := strings.Cut(name, "@"); variablePath.MatchString(path) {
				names = append(names, name)
			} else {
				complete = false
			}
		}
	}
	return names, complete
}

// holdsSecrets tells whether a task is given values that are not in its job.
func holdsSecrets(task *api.Task) bool {
	names, complete := variablesRead(task)
	return task.Vault != nil || len(task.Secrets) > 0 || len(names) > 0 || !complete
}

// whyWithheld says why what a task prints may hold a secret that cannot be hidden, or is empty. known
// tells whether the items of a variable are hidden.
func whyWithheld(task *api.Task, known func(variable string) bool) string {
	names, complete := variablesRead(task)
	switch {
	case task.Vault != nil:
		return "has a vault block"
	case len(task.Secrets) > 0:
		return "has a secret block"
	case !complete:
		return "has a template of which the job does not tell what variables it reads"
	}
	for _, name := range names {
		if !known(name) {
			return fmt.Sprintf("reads the variable %q, which the provider could not read", name)
		}
	}
	return ""
}

// learnVariables tells the redactor the items of the variables that a group's tasks read, or may read by
// their own identity, as far as the token may read them too. It returns those that it has read.
func (o *output) learnVariables(ctx context.Context, group string) map[string]bool {
	names := variablePaths(o.version, group)
	for _, task := range o.version.LookupTaskGroup(group).Tasks {
		read, _ := variablesRead(task)
		names = append(names, read...)
	}
	slices.Sort(names)
	known := map[string]bool{}
	for _, name := range slices.Compact(names) {
		path, scope, _ := strings.Cut(name, "@")
		namespace, region, _ := strings.Cut(scope, ".")
		var variable api.Variable
		err := getOptional(ctx, o.job, client.Path("/v1/var", strings.Split(path, "/")...), &variable,
			client.Param("namespace", namespace), client.Region(region))
		o.redactor.AddSecrets(slices.Collect(maps.Values(variable.Items))...)
		// One that is not found may have been deleted after the task has read it.
		known[name] = err == nil
	}
	return known
}

func variablePaths(job *api.Job, group string) []string {
	// A job that another has launched has that one's identity.
	var parent string
	if job.ParentID != nil {
		parent = *job.ParentID
	}
	const root = "nomad/jobs"
	ofJob := root + "/" + cmp.Or(parent, *job.ID)
	paths := []string{root, ofJob, ofJob + "/" + group}
	for _, task := range job.LookupTaskGroup(group).Tasks {
		paths = append(paths, ofJob+"/"+group+"/"+task.Name)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !variablePath.MatchString(path) })
}
