// Package jobspec turns the text of a job into the job as JSON, as `nomad job run` would.
//
// The cluster parses the HCL, so a job may use whatever that cluster knows. This package does
// what the cluster cannot: it reads variables as -var does, answers the filesystem functions,
// and points errors back into the user's text.
package jobspec

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
)

// Source is a job as the user gave it.
type Source struct {
	// Text is HCL, HCL's JSON syntax, or the API's JSON with or without its "Job" wrapper.
	Text string
	// JSON insists that Text is JSON. JSON is recognized without it too.
	JSON bool
	// Vars are read as `nomad job run -var` reads them.
	Vars map[string]string
	// AllowFS enables the filesystem functions.
	AllowFS bool
	// BaseDir is where relative paths start. Empty means the working directory.
	BaseDir string
	// SecretText and SecretVars keep Text and the named Vars out of errors and the submission.
	SecretText bool
	SecretVars map[string]bool
}

func (s Source) size() int {
	size := len(s.Text)
	for name, value := range s.Vars {
		size += len(name) + len(value)
	}
	return size
}

// ParseFunc calls POST /v1/jobs/parse without canonicalizing. It returns a *Refusal when
// Nomad rejects the job.
type ParseFunc func(ctx context.Context, hcl, variables string) (json.RawMessage, error)

// Refusal is Nomad's answer to a job that it cannot parse.
type Refusal struct{ Body string }

func (r *Refusal) Error() string { return r.Body }

// Prepared is a job that needs nothing more from this machine. It is safe for concurrent use.
type Prepared struct {
	source Source

	// apiJob is set when the text was the API's JSON, which needs no parsing.
	apiJob json.RawMessage

	hcl         *document
	variables   variablesFile
	filesDigest string
	volatile    bool
}

// Prepare checks the source and reads the files that it names. It makes no request.
// What is wrong with the source is returned as an *Error.
func Prepare(source Source) (prepared *Prepared, err error) {
	// HCL's evaluator panics on some odd values, and the panic may quote them.
	defer func() {
		if recover() != nil {
			prepared, err = nil, source.reject(problem{
				summary: "The job could not be evaluated",
				hint:    "Run `nomad job validate` on it to find the cause.",
			})
		}
	}()
	return prepare(source)
}

func prepare(source Source) (*Prepared, error) {
	p := &Prepared{source: source}
	if problems := p.load(); len(problems) > 0 {
		return nil, source.reject(problems...)
	}
	return p, nil
}

func (p *Prepared) load() []problem {
	if problems := checkText(p.source.Text); problems != nil {
		return problems
	}
	if p.source.size() > maxTotal {
		return []problem{tooLarge()}
	}
	text := newDocument(p.source.Text)
	switch isJSON := looksLikeJSON(text.text); {
	case isJSON && !isHCLInJSON(text.text):
		return p.loadAPIJob(text)
	case !isJSON && p.source.JSON:
		return []problem{{summary: "The job is not JSON", hint: "Leave `json` unset for a job written in HCL."}}
	}
	job, problems := readHCL(text)
	if problems != nil {
		return problems
	}
	return p.loadHCL(job)
}

func (p *Prepared) loadHCL(job *outline) []problem {
	values, problems := readVariables(job, p.source.Vars)
	if problems != nil {
		return problems
	}
	files := newFiles(p.source)
	if problems := evaluate(job, values.all, files); problems != nil {
		return problems
	}
	table := ""
	if p.source.AllowFS && job.callsFiles {
		table = job.unusedName()
		values.sent[table] = files.table()
	}
	p.hcl = job.forCluster(table)
	p.variables = newVariablesFile(values.sent, p.hcl.lines())
	p.filesDigest = files.digest()
	p.volatile = job.volatile
	return nil
}

// FilesDigest changes when anything that the job read from the filesystem does, but not when
// the files move together. It is empty when the job read nothing.
func (p *Prepared) FilesDigest() string { return p.filesDigest }

// Volatile reports whether the job calls a function whose result differs at each parse.
func (p *Prepared) Volatile() bool { return p.volatile }

// Job returns the bare job object, with any field that this build does not know.
func (p *Prepared) Job(ctx context.Context, parse ParseFunc) (json.RawMessage, error) {
	if p.apiJob != nil {
		return append(json.RawMessage(nil), p.apiJob...), nil
	}
	job, err := parse(ctx, p.hcl.text, p.variables.text)
	if refusal := (*Refusal)(nil); errors.As(err, &refusal) {
		return nil, p.source.reject(p.explain(refusal)...)
	}
	return job, err
}

func looksLikeJSON(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, jsonSpace), "{")
}
