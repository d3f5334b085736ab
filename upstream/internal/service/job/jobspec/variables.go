package jobspec

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

type variableValues struct {
	// all has every declared variable, as the job sees it.
	all map[string]cty.Value
	// sent has the values that the user gave.
	sent map[string]json.RawMessage
}

// readVariables gives each variable its value. No variable is in both vars and fromFiles.
func readVariables(job *outline, vars map[string]string, fromFiles map[string]assignment, mark progress) (variableValues, []problem) {
	values := variableValues{all: map[string]cty.Value{}, sent: map[string]json.RawMessage{}}
	var problems []problem
	blame := func(name string, wrong ...problem) {
		for _, p := range wrong {
			p.variable, p.varFile, p.at = name, fromFiles[name].path, fromFiles[name].at
			problems = append(problems, p)
		}
	}
	for _, name := range append(slices.Sorted(maps.Keys(vars)), slices.Sorted(maps.Keys(fromFiles))...) {
		// The cluster would ignore it, and with it a misspelt name.
		if _, declared := job.variables[name]; !declared {
			blame(name, problem{summary: "Undeclared variable", hint: "Declare it in the job with a variable block, or remove it."})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(job.variables)) {
		d := job.variables[name]
		mark.at(d.at)
		wanted, value, diags := d.resolve()
		text, given := vars[name]
		assigned, inFile := fromFiles[name]
		var wrong []problem
		switch {
		case diags.HasErrors():
			problems = append(problems, fromDiagnostics(diags, job.locate)...)
		case given:
			mark(markVariable + name)
			value, values.sent[name], wrong = readFlag(text, wanted)
		case inFile:
			mark(markFile + assigned.path)
			value, values.sent[name], wrong = accept(assigned.value, wanted)
		case d.initial == nil:
			problems = append(problems, problem{at: d.at, summary: fmt.Sprintf("Unset variable %q", name),
				hint: "Give it a value in `hcl2.vars` or `hcl2.varFiles`, or a default."})
		}
		blame(name, wrong...)
		values.all[name] = value
	}
	return values, problems
}

// Required is a variable that has no default.
type Required struct {
	Name string
	// Start and End are the offsets of what lies between its block's braces.
	Start, End int
	// Compound means a type that holds others, such as a list.
	Compound bool
}

// RequiredVariables lists those of a job without a BOM, in order, and evaluates nothing. ok is false
// unless the text is in HCL's native syntax.
func RequiredVariables(text string) (required []Required, ok bool) {
	if looksLikeJSON(text) {
		return nil, false
	}
	job, problems := readHCL(&document{text: text})
	if problems != nil {
		return nil, false
	}
	for name, d := range job.variables {
		if d.initial == nil {
			required = append(required, Required{
				Name:     name,
				Start:    job.locate(d.block.OpenBraceRange).origin().offset + 1,
				End:      job.locate(d.block.CloseBraceRange).origin().offset,
				Compound: d.typeExpr != nil && hcl.ExprAsKeyword(d.typeExpr) == "",
			})
		}
	}
	slices.SortFunc(required, func(a, b Required) int { return a.Start - b.Start })
	return required, true
}

// resolve returns the variable's type, which is cty.NilType when nothing tells it, and its default.
func (d declaration) resolve() (wanted cty.Type, initial cty.Value, diags hcl.Diagnostics) {
	if d.typeExpr != nil {
		if wanted, diags = typeexpr.TypeConstraint(d.typeExpr); diags.HasErrors() {
			return wanted, initial, diags
		}
	}
	if d.initial == nil {
		return wanted, initial, nil
	}
	if initial, diags = d.initial.Value(nil); diags.HasErrors() || d.typeExpr == nil {
		return initial.Type(), initial, diags
	}
	initial, err := convert.Convert(initial, wanted)
	if err != nil {
		diags = hcl.Diagnostics{{Severity: hcl.DiagError, Subject: d.initial.Range().Ptr(),
			Summary: "Invalid default value for variable", Detail: err.Error() + "."}}
	}
	return wanted, initial, diags
}

// takesText reports whether -var takes a value of this type as it is, and not as an expression.
func takesText(t cty.Type) bool {
	return t == cty.NilType || t.Equals(cty.String) || t.Equals(cty.Number)
}

// readFlag reads a value as -var does.
func readFlag(text string, wanted cty.Type) (cty.Value, json.RawMessage, []problem) {
	given := cty.StringVal(text)
	if !takesText(wanted) {
		var problems []problem
		if given, problems = readLiteral(text); problems != nil {
			problems[0].hint = "A value of type " + kindOf(wanted) + ` is written as in HCL or JSON, such as true, ["a"] or {"a": 1}.`
			return cty.NilVal, nil, problems[:1]
		}
	}
	return accept(given, wanted)
}

// accept returns a given value as the job sees it, and as it is sent.
func accept(given cty.Value, wanted cty.Type) (cty.Value, json.RawMessage, []problem) {
	value, err := given, error(nil)
	if wanted != cty.NilType {
		value, err = convert.Convert(given, wanted)
	}
	var sent json.RawMessage
	if err == nil {
		sent, err = marshalValue(given)
	}
	if err != nil {
		return cty.NilVal, nil, []problem{{summary: "The value is not a valid " + kindOf(wanted), detail: err.Error() + "."}}
	}
	return value, sent, nil
}

// kindOf names a type without its attributes, which are the user's words.
func kindOf(t cty.Type) string {
	kind, _, _ := strings.Cut(typeexpr.TypeString(t), "(")
	return kind
}

func readLiteral(text string) (cty.Value, []problem) {
	safe, problems := makeSafe(&document{text: text}, hclsyntax.LexExpression, false, false)
	if problems != nil {
		return cty.NilVal, problems
	}
	value := cty.NilVal
	syntax, diags := hclsyntax.ParseExpression([]byte(safe.text), "", hcl.InitialPos)
	if !diags.HasErrors() {
		value, diags = syntax.Value(nil)
	}
	return value, fromDiagnostics(diags, nowhere)
}

// marshalValue writes plain JSON, also for a null of no type.
func marshalValue(value cty.Value) (json.RawMessage, error) {
	value, err := cty.Transform(value, func(_ cty.Path, v cty.Value) (cty.Value, error) {
		if v.IsNull() && v.Type().Equals(cty.DynamicPseudoType) {
			return cty.NullVal(cty.String), nil
		}
		return v, nil
	})
	if err != nil {
		return nil, err
	}
	return ctyjson.Marshal(value, value.Type())
}

// variablesFile is the values as JSON, in which strings are literal. Nomad gives it the same
// name as the job in errors, so each value has a line of its own, past the job's last.
type variablesFile struct {
	Text      string
	Names     []string
	FirstLine int
}

func newVariablesFile(values map[string]json.RawMessage, jobLines int) variablesFile {
	if len(values) == 0 {
		return variablesFile{}
	}
	file := variablesFile{Names: slices.Sorted(maps.Keys(values)), FirstLine: jobLines + 1}
	lines := make([]string, len(file.Names))
	for i, name := range file.Names {
		lines[i] = string(mustMarshal(name)) + ":" + string(values[name])
	}
	file.Text = "{" + strings.Repeat("\n", jobLines) + strings.Join(lines, ",\n") + "}"
	return file
}

func (f variablesFile) nameAt(line int) string {
	if i := line - f.FirstLine; i >= 0 && i < len(f.Names) {
		return f.Names[i]
	}
	return ""
}
