package jobspec

import (
	"errors"
	"fmt"
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/hashicorp/nomad/api"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

const (
	formatHCL  = "hcl2"
	formatJSON = "json"

	// maxSubmission is Nomad's default job_max_source_size.
	maxSubmission = 1_000_000
)

// Submission is the source to store in Nomad, without secret text and secret variables.
//
// Where the source cannot be stored it is empty. It must be sent all the same: given none, or
// one that is too large, Nomad copies that of the version before.
func (p *Prepared) Submission() api.JobSubmission {
	submission := api.JobSubmission{Format: formatHCL}
	if p.apiJob != nil {
		submission.Format = formatJSON
	}
	public := Source{Text: p.source.Text, Vars: maps.Clone(p.source.Vars)}
	maps.DeleteFunc(public.Vars, func(name, _ string) bool { return p.source.SecretVars[name] })
	if p.source.SecretText || public.size() > maxSubmission {
		return submission
	}
	submission.Source = public.Text
	if len(public.Vars) > 0 {
		submission.VariableFlags = public.Vars
	}
	return submission
}

// HCLSubmission is the submission of a text that is only there to be read.
func HCLSubmission(text string) api.JobSubmission {
	return (&Prepared{source: Source{Text: text}}).Submission()
}

// VarsFromFile returns the Vars that give a job the values of a variables file.
func VarsFromFile(jobText, variables string) (map[string]string, error) {
	return storedVars(api.JobSubmission{Source: jobText, Variables: variables})
}

// FromSubmission returns the Text, JSON and Vars that stand for a stored source. It fails when
// they cannot: the source is empty, reads files, or lacks a value. Nomad does not check that a
// stored source matches its job, so the caller should.
func FromSubmission(submission api.JobSubmission) (Source, error) {
	source := Source{Text: submission.Source, JSON: submission.Format == formatJSON}
	if submission.Format != formatJSON {
		vars, err := storedVars(submission)
		if err != nil {
			return Source{}, err
		}
		source.Vars = vars
	}
	if _, err := Prepare(source); err != nil {
		return Source{}, err
	}
	return source, nil
}

func storedVars(submission api.JobSubmission) (map[string]string, error) {
	if submission.Variables == "" && len(submission.VariableFlags) == 0 {
		return nil, nil
	}
	text := newDocument(submission.Source)
	job, problems := (*outline)(nil), checkText(submission.Source)
	if problems == nil {
		job, problems = readHCL(text)
	}
	var values map[string]cty.Value
	if problems == nil {
		values, problems = readVariablesFile(newDocument(submission.Variables))
	}
	if problems != nil {
		// The values may be secret, whoever stored them.
		return nil, Source{SecretText: true}.reject(problems...)
	}
	vars := map[string]string{}
	for name, d := range job.variables {
		if flag, ok := submission.VariableFlags[name]; ok {
			vars[name] = flag
		} else if value, ok := values[name]; ok {
			wanted, _, _ := d.resolve()
			flag, err := writeFlag(value, wanted)
			if err != nil {
				return nil, fmt.Errorf("variable %q: %w", name, err)
			}
			vars[name] = flag
		}
	}
	return vars, nil
}

func readVariablesFile(text *document) (map[string]cty.Value, []problem) {
	var file *hcl.File
	var diags hcl.Diagnostics
	if looksLikeJSON(text.text) {
		if problems := checkJSON(text); problems != nil {
			return nil, problems
		}
		file, diags = hcljson.Parse([]byte(text.text), "")
	} else {
		safe, problems := makeSafe(text, hclsyntax.LexConfig, false, true)
		if problems != nil {
			return nil, problems
		}
		file, diags = hclsyntax.ParseConfig([]byte(safe.text), "", hcl.InitialPos)
	}
	attributes, more := file.Body.JustAttributes()
	diags = diags.Extend(more)
	values := map[string]cty.Value{}
	for name, a := range attributes {
		values[name], more = constant(a.Expr)
		diags = diags.Extend(more)
	}
	return values, fromDiagnostics(diags, nowhere)
}

// writeFlag is the reverse of readFlag.
func writeFlag(value cty.Value, wanted cty.Type) (string, error) {
	if !takesText(wanted) {
		return string(hclwrite.TokensForValue(value).Bytes()), nil
	}
	text, err := convert.Convert(value, cty.String)
	if err != nil || text.IsNull() {
		return "", errors.New("its value cannot be given as text unless the job declares its type")
	}
	return text.AsString(), nil
}
