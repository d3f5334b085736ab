package render

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// jobIdentity is what tells one job from another. A job may leave all but its ID empty.
type jobIdentity struct{ ID, Namespace, Region string }

// jobTemplates holds the template that gives each job.
type jobTemplates map[jobIdentity]string

// add refuses a second template for one job, as each would overwrite the other's.
func (seen jobTemplates) add(template string, job jobIdentity, d Deployment) error {
	job.Namespace = cmp.Or(job.Namespace, d.Namespace, "default")
	job.Region = cmp.Or(job.Region, d.Region, "global")
	if first, taken := seen[job]; taken {
		return fmt.Errorf("%s and %s both give the job %q. Give each a job ID of its own, or switch one off", first, template, job.ID)
	}
	seen[job] = template
	return nil
}

// identify reads the identity of a job in HCL or JSON, unless only Nomad could work it out.
func identify(text string, parsed *hclsyntax.Body) (job jobIdentity, sure bool) {
	jobs := blocksOf(parsed, "job")
	if len(jobs) != 1 || len(jobs[0].Labels) != 1 {
		var file struct {
			jobIdentity
			Job jobIdentity
		}
		err := json.Unmarshal([]byte(text), &file)
		job = cmp.Or(file.Job, file.jobIdentity)
		return job, err == nil && job.ID != ""
	}
	job.ID = jobs[0].Labels[0]
	constants := constantsOf(parsed)
	for name, field := range map[string]*string{"id": &job.ID, "namespace": &job.Namespace, "region": &job.Region} {
		attribute := jobs[0].Body.Attributes[name]
		if attribute == nil {
			continue
		}
		value, diagnostics := attribute.Expr.Value(constants)
		if diagnostics.HasErrors() || value.Type() != cty.String || value.IsNull() {
			return job, false
		}
		*field = value.AsString()
	}
	return job, true
}

// constantsOf returns the variables and locals of a job file that need no function, nor another local.
func constantsOf(file *hclsyntax.Body) *hcl.EvalContext {
	scope := &hcl.EvalContext{Variables: map[string]cty.Value{}}
	evaluate := func(into map[string]cty.Value, name string, attribute *hclsyntax.Attribute) {
		if value, diagnostics := attribute.Expr.Value(scope); !diagnostics.HasErrors() {
			into[name] = value
		}
	}
	variables, locals := map[string]cty.Value{}, map[string]cty.Value{}
	for _, block := range blocksOf(file, "variable") {
		if attribute := block.Body.Attributes["default"]; attribute != nil && len(block.Labels) == 1 {
			evaluate(variables, block.Labels[0], attribute)
		}
	}
	scope.Variables["var"] = cty.ObjectVal(variables)
	for _, block := range blocksOf(file, "locals") {
		for name, attribute := range block.Body.Attributes {
			evaluate(locals, name, attribute)
		}
	}
	scope.Variables["local"] = cty.ObjectVal(locals)
	return scope
}
