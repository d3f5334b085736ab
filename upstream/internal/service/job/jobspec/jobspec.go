// Package jobspec turns the text of a job into the job as JSON, as `nomad job run` would.
//
// The cluster parses the HCL, so a job may use whatever that cluster knows. This package does
// what the cluster cannot: it reads variables as -var and -var-file do, answers the filesystem
// functions, and points errors back into the user's text.
package jobspec

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"strings"

	"github.com/puluminomad/pulumi-nomad/internal/bounded"
)

// Source is a job as the user gave it.
type Source struct {
	// Text is HCL, HCL's JSON syntax, or the API's JSON with or without its "Job" wrapper.
	Text string
	// JSON insists that Text is JSON. JSON is recognized without it too.
	JSON bool
	// Vars are read as `nomad job run -var` reads them.
	Vars map[string]string
	// VarFiles are paths, read as -var-file reads them: later ones win, and Vars win over all.
	VarFiles []string
	// EnvVars are read like Vars, for the variables that neither Vars nor VarFiles set.
	EnvVars map[string]string
	// AllowFS enables the filesystem functions.
	AllowFS bool
	// BaseDir is where relative paths start. Empty means the working directory.
	BaseDir string
	// SecretText and SecretVars keep Text and the named Vars out of errors and the submission.
	SecretText bool
	SecretVars map[string]bool
	// SecretVarFiles does the same for the paths and the values of VarFiles.
	SecretVarFiles bool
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

	hcl   *document
	facts facts
}

// facts is what evaluating a job finds out.
type facts struct {
	Variables variablesFile
	// FromFiles is one variables file with the values that come from VarFiles, and FileOf has the path of each.
	FromFiles string
	FileOf    map[string]string
	// FromEnv has the EnvVars that the job uses.
	FromEnv map[string]string

	FilesDigest string
	Volatile    bool
}

// Prepare checks the source and reads the files that it names. It makes no request.
// What is wrong with the source is returned as an *Error.
func Prepare(pool *bounded.Pool, source Source) (prepared *Prepared, err error) {
	defer func() {
		if recover() != nil {
			prepared, err = nil, source.reject(cannotEvaluate())
		}
	}()
	p := &Prepared{source: source}
	if err := p.load(pool); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Prepared) load(pool *bounded.Pool) error {
	text := newDocument(p.source.Text)
	problems := checkText(p.source.Text)
	switch isJSON := looksLikeJSON(text.text); {
	case problems != nil:
	case p.source.size() > maxTotal:
		problems = []problem{tooLarge()}
	case isJSON && !isHCLInJSON(text.text):
		problems = p.loadAPIJob(text)
	case !isJSON && p.source.JSON:
		problems = []problem{{summary: "The job is not JSON", hint: "Leave `json` unset for a job written in HCL."}}
	case needsChild(p.source, text):
		return p.loadBounded(pool, text)
	default:
		problems = p.loadHCL(text, func(string) {})
	}
	if len(problems) > 0 {
		return p.source.reject(problems...)
	}
	return nil
}

func (p *Prepared) loadHCL(text *document, mark progress) []problem {
	job, problems := readHCL(text)
	if problems != nil {
		return problems
	}
	files := newFiles(p.source)
	fromFiles, problems := readVarFiles(p.source.VarFiles, files, mark)
	if problems != nil {
		return problems
	}
	maps.DeleteFunc(fromFiles, func(name string, _ assignment) bool {
		_, overridden := p.source.Vars[name]
		return overridden
	})
	p.facts.FromEnv = p.source.usedEnvVars(job, fromFiles)
	if len(p.facts.FromEnv) > 0 {
		files.record(p.facts.FromEnv)
	}
	values, problems := readVariables(job, p.givenVars(), fromFiles, mark)
	if problems != nil {
		return problems
	}
	if len(fromFiles) > 0 {
		p.facts.FromFiles, p.facts.FileOf = writeAssignments(fromFiles), map[string]string{}
		files.record(p.facts.FromFiles)
		for name, a := range fromFiles {
			p.facts.FileOf[name] = a.path
		}
	}
	if problems := evaluate(job, values.all, files, mark); problems != nil {
		return problems
	}
	table := ""
	if p.source.AllowFS && job.callsFiles {
		table = job.unusedName()
		values.sent[table] = files.table()
	}
	p.hcl = job.forCluster(table)
	p.facts.Variables = newVariablesFile(values.sent, p.hcl.lines())
	p.facts.FilesDigest = files.digest()
	p.facts.Volatile = job.volatile
	return nil
}

// FilesDigest changes when anything that the job read from the filesystem does, or a value
// from VarFiles or EnvVars, but not when the files move together. It is empty when the job read nothing.
func (p *Prepared) FilesDigest() string { return p.facts.FilesDigest }

// Volatile reports whether the job calls a function whose result differs at each parse.
func (p *Prepared) Volatile() bool { return p.facts.Volatile }

// Job returns the bare job object, with any field that this build does not know.
func (p *Prepared) Job(ctx context.Context, parse ParseFunc) (json.RawMessage, error) {
	if p.apiJob != nil {
		return append(json.RawMessage(nil), p.apiJob...), nil
	}
	job, err := parse(ctx, p.hcl.text, p.facts.Variables.Text)
	if refusal := (*Refusal)(nil); errors.As(err, &refusal) {
		return nil, p.source.reject(p.explain(refusal)...)
	}
	return job, err
}

func looksLikeJSON(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, jsonSpace), "{")
}
