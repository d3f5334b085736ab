// Package render turns a Nomad Pack and values for its variables into job files, as nomad-pack does.
// It knows neither Pulumi nor a cluster. It bounds what it reads and writes, but not the time and
// memory that a template takes: the caller runs it under a bound for those.
package render

import (
	"encoding/json"
	"fmt"
	"slices"
)

// The syntaxes of a pack's templates and var files.
const (
	V1 = "v1"
	V2 = "v2"
)

// Request says which pack to render, and how.
type Request struct {
	// WorkDir is the absolute folder that Dir, VarFiles and the paths of fileContents start from.
	WorkDir string
	Dir     string
	// Syntax is V1, or else V2 is meant.
	Syntax string

	// VarFiles are applied in order, and Vars after them.
	VarFiles []string
	Vars     map[string]json.RawMessage
	// Secret names the Vars whose values no error may show.
	Secret []string
	// Unknown names the variables whose values are not known yet. AllUnknown says so of every input
	// but Dir and Syntax.
	Unknown    []string
	AllUnknown bool
	// AllowUnsetVars lets a variable be null, and IgnoreMissingVars skips values that the pack declares no variable for.
	AllowUnsetVars, IgnoreMissingVars bool

	// AllowFS lets the pack read files outside its folder, and AllowDNS look up host names.
	AllowFS, AllowDNS bool
	// Env is all of the environment that templates see.
	Env map[string]string

	// Deployment asks for jobs that are ready to run: with the meta keys of nomad-pack, and without
	// the auxiliary files.
	Deployment *Deployment
}

// Result is a rendered pack. Templates are keyed by name, and left out if they give only white space.
type Result struct {
	Name, Version string
	// Prefix starts the names of the root pack's templates.
	Prefix          string
	Jobs, Auxiliary map[string]string
	// JobTemplates names all job templates, whatever they give. Only a Deployment sets it.
	JobTemplates []string
	// UnknownJobs names the job templates that read a variable whose value is not known yet.
	UnknownJobs []string
	// Message is the text of outputs.tpl, unless MessageUnknown.
	Message        string
	MessageUnknown bool
	Variables      []NomadVariable
	Warnings       []string
}

func (r *Result) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(r.Warnings, warning) {
		r.Warnings = append(r.Warnings, warning)
	}
}

// Render renders a pack. It tells progress the name of each template that it starts on.
func Render(request Request, progress func(template string)) (*Result, error) {
	files, err := newFiles(request)
	if err != nil {
		return nil, err
	}
	root, err := load(files, request.Syntax)
	if err != nil {
		return nil, err
	}
	result := &Result{
		Name: root.metadata.Pack.Name, Version: root.metadata.Pack.Version, Prefix: root.templatePrefix,
		Jobs: map[string]string{}, Auxiliary: map[string]string{},
	}
	if err := setVariables(root, request, files, result); err != nil {
		return nil, err
	}
	r := &renderer{request: request, root: root, files: files, result: result, progress: progress}
	if err := r.renderAll(); err != nil {
		return nil, err
	}
	if request.Deployment != nil {
		err = request.Deployment.prepare(root, request, result)
	}
	return result, err
}
