package jobspec

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/hashicorp/nomad/api"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/puluminomad/pulumi-nomad/internal/bounded"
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
	public := Source{Text: p.source.Text, Vars: p.givenVars()}
	maps.DeleteFunc(public.Vars, func(name, _ string) bool { return p.source.SecretVars[name] })
	fromFiles := p.facts.FromFiles
	if p.source.SecretVarFiles {
		fromFiles = ""
	}
	if p.source.SecretText || public.size()+len(fromFiles) > maxSubmission {
		return submission
	}
	submission.Source, submission.Variables = public.Text, fromFiles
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
func VarsFromFile(pool *bounded.Pool, jobText, variables string) (map[string]string, error) {
	return varsOf(pool, api.JobSubmission{Source: jobText, Variables: variables})
}

// FromSubmission returns the Text, JSON and Vars that stand for a stored source. It fails when
// they cannot: the source is empty, reads files, or lacks a value. Nomad does not check that a
// stored source matches its job, so the caller should.
func FromSubmission(pool *bounded.Pool, submission api.JobSubmission) (Source, error) {
	source := Source{Text: submission.Source, JSON: submission.Format == formatJSON}
	if submission.Format != formatJSON {
		vars, err := varsOf(pool, submission)
		if err != nil {
			return Source{}, err
		}
		source.Vars = vars
	}
	if _, err := Prepare(pool, source); err != nil {
		return Source{}, err
	}
	return source, nil
}

func varsOf(pool *bounded.Pool, submission api.JobSubmission) (map[string]string, error) {
	if submission.Variables == "" && len(submission.VariableFlags) == 0 {
		return nil, nil
	}
	vars, err := boundedStoredVars.Run(context.Background(), pool, submission)
	if _, exceeded := errors.AsType[*bounded.Exceeded](err); exceeded {
		err = fmt.Errorf("reading the job's variables %w", err)
	}
	return vars, err
}

func storedVars(submission api.JobSubmission) (map[string]string, error) {
	text := newDocument(submission.Source)
	job, problems := (*outline)(nil), checkText(submission.Source)
	if problems == nil {
		job, problems = readHCL(text)
	}
	var values map[string]assignment
	if problems == nil {
		values, problems = readAssignments(newDocument(submission.Variables))
	}
	if problems != nil {
		for i := range problems {
			problems[i].at = place{}
		}
		// The values may be secret, whoever stored them.
		return nil, Source{SecretText: true}.reject(problems...)
	}
	vars := map[string]string{}
	for name, d := range job.variables {
		if flag, ok := submission.VariableFlags[name]; ok {
			vars[name] = flag
		} else if assigned, ok := values[name]; ok {
			wanted, _, _ := d.resolve()
			flag, err := writeFlag(assigned.value, wanted)
			if err != nil {
				return nil, fmt.Errorf("variable %q: %w", name, err)
			}
			vars[name] = flag
		}
	}
	return vars, nil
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
