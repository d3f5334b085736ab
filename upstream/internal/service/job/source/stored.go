package source

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/hashicorp/nomad/api"
	"github.com/zclconf/go-cty/cty"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
)

// `nomad job start` parses a job's stored source, with no variables and no files, to learn which scaling
// policies to enable again, and gives up if it cannot. Storing nothing is no way out: Nomad would copy
// the source of the version before.

const (
	placeholderHead = "# Pulumi manages this job. What follows stands in for its source, and cannot be run.\n"
	// A quoted source stands in one comment, which its own "*/" must not end.
	quoteStart, quoteEnd = "\n/*\n", "\n*/\n"
	commentEnd, defused  = "*/", `*\/`
)

// maxStored is Nomad's default job_max_source_size.
const maxStored = 1_000_000

// Placeholder is the submission of a job whose source is not stored.
func Placeholder(job document.Object) api.JobSubmission {
	file := hclwrite.NewFile()
	block := file.Body().AppendNewBlock("job", []string{job.Text("ID")}).Body()
	for _, group := range job.Children("TaskGroups") {
		if policy := group.Child("Scaling"); policy != nil {
			scaling := block.AppendNewBlock("group", []string{group.Text("Name")}).Body().AppendNewBlock("scaling", nil).Body()
			most, _ := policy.Number("Max")
			scaling.SetAttributeValue("enabled", cty.BoolVal(policy.Get("Enabled") != false))
			scaling.SetAttributeValue("max", cty.NumberIntVal(most))
		}
	}
	return api.JobSubmission{Format: "hcl2", Source: placeholderHead + string(file.Bytes())}
}

// Text returns the source that a submission shows, be it quoted below a placeholder, or "" for none.
func Text(stored api.JobSubmission) string {
	rest, isPlaceholder := strings.CutPrefix(stored.Source, placeholderHead)
	if !isPlaceholder {
		return stored.Source
	}
	_, quoted, _ := strings.Cut(rest, quoteStart)
	return strings.ReplaceAll(strings.TrimSuffix(quoted, quoteEnd), defused, commentEnd)
}

// startable returns a submission that parses by itself. A variable with no default gets its value as
// one. A source that needs a secret or a file is quoted in a comment below a placeholder.
func startable(submission api.JobSubmission, job document.Object, readsFiles bool) api.JobSubmission {
	placeholder := Placeholder(job)
	text := strings.TrimPrefix(submission.Source, "\uFEFF")
	switch {
	case text == "":
		return placeholder
	case submission.Format == "json":
		submission.Source = text
		return submission
	}
	if complete, ok := withDefaults(text, submission); !ok || readsFiles {
		submission.Source = placeholder.Source + quoteStart + strings.ReplaceAll(text, commentEnd, defused) + quoteEnd
	} else if complete != text {
		submission.Source = complete
	}
	size := len(submission.Source) + len(submission.Variables)
	for name, value := range submission.VariableFlags {
		size += len(name) + len(value)
	}
	if size > maxStored {
		return placeholder
	}
	return submission
}

// withDefaults gives each variable that lacks a default its value, and tells whether all have one then.
func withDefaults(text string, values api.JobSubmission) (string, bool) {
	if !strings.Contains(text, "variable") {
		return text, true
	}
	required, isNative := jobspec.RequiredVariables(text)
	if !isNative {
		// It is in HCL's JSON syntax.
		return text, !strings.Contains(text, `"variable"`)
	}
	for _, variable := range slices.Backward(required) {
		value, given := valueOf(variable, values)
		if !given {
			return text, false
		}
		start, end := variable.Start, variable.End
		body := strings.TrimSpace(strings.TrimSpace(text[start:end]) + "\n  default = " + value)
		text = text[:start] + "\n  " + body + "\n" + text[end:]
	}
	return text, true
}

// valueOf returns the stored value of a variable, as HCL.
func valueOf(variable jobspec.Required, values api.JobSubmission) (string, bool) {
	name := variable.Name
	if flag, given := values.VariableFlags[name]; given {
		// As with -var, the value is text unless the variable has a type that holds others.
		if !variable.Compound {
			return string(hclwrite.TokensForValue(cty.StringVal(flag)).Bytes()), true
		}
		return flag, true
	}
	file, _ := hclsyntax.ParseConfig([]byte(values.Variables), "", hcl.InitialPos)
	if attribute := file.Body.(*hclsyntax.Body).Attributes[name]; attribute != nil {
		return string(attribute.Expr.Range().SliceBytes(file.Bytes)), true
	}
	return "", false
}
