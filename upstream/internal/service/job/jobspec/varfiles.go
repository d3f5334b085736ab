package jobspec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// assignment is a value that a variables file gives.
type assignment struct {
	value cty.Value
	path  string
	at    place
}

// readVarFiles returns the last value that the files give each variable.
func readVarFiles(paths []string, files *files, mark progress) (map[string]assignment, []problem) {
	all := map[string]assignment{}
	for i, path := range paths {
		if path == "" {
			return nil, []problem{{summary: fmt.Sprintf("hcl2.varFiles[%d] is empty", i), hint: "Give the path of a file."}}
		}
		if strings.Contains(path, "\n") {
			return nil, []problem{{summary: fmt.Sprintf("hcl2.varFiles[%d] is not a path", i),
				hint: "Give the path of the file, not its content."}}
		}
		mark(markFile + path)
		assignments, problems := readVarFile(path, files)
		for i := range problems {
			problems[i].varFile = path
		}
		if len(problems) > 0 {
			return nil, problems
		}
		for name, a := range assignments {
			a.path = path
			all[name] = a
		}
	}
	return all, nil
}

func readVarFile(path string, files *files) (map[string]assignment, []problem) {
	content, err := files.content(path)
	if limit, ok := errors.AsType[overLimit](err); ok {
		return nil, []problem{limit.problem}
	}
	switch {
	case err != nil:
		return nil, []problem{{summary: "The file cannot be read", detail: err.Error() + ".", hint: pathsHint}}
	case len(content) > MaxText:
		return nil, []problem{{summary: fmt.Sprintf("The file is over the limit of %d MiB", MaxText/mebibyte), hint: artifactHint}}
	case !utf8.Valid(content) || slices.Contains(content[:min(len(content), 2)], 0):
		return nil, []problem{{summary: "The file is not UTF-8 text", hint: "Save it as UTF-8."}}
	}
	if problems := checkLineEnds(string(content)); problems != nil {
		return nil, problems
	}
	return readAssignments(newDocument(string(content)))
}

// readAssignments reads a variables file in either of HCL's syntaxes.
func readAssignments(text *document) (map[string]assignment, []problem) {
	var file *hcl.File
	var diags hcl.Diagnostics
	var problems []problem
	if looksLikeJSON(text.text) {
		if problems = checkJSON(text); problems != nil {
			return nil, problems
		}
		file, diags = hcljson.Parse([]byte(text.text), "")
	} else {
		if text, problems = makeSafe(text, hclsyntax.LexConfig, false, true); problems != nil {
			return nil, problems
		}
		file, diags = hclsyntax.ParseConfig([]byte(text.text), "", hcl.InitialPos)
	}
	locate := func(r hcl.Range) place { return text.at(r.Start.Byte) }
	if diags.HasErrors() {
		return nil, fromDiagnostics(diags, locate)
	}
	attributes, diags := file.Body.JustAttributes()
	assignments := map[string]assignment{}
	for _, a := range slices.SortedFunc(maps.Values(attributes), func(a, b *hcl.Attribute) int {
		return cmp.Compare(a.Range.Start.Byte, b.Range.Start.Byte)
	}) {
		value, more := a.Expr.Value(nil)
		assignments[a.Name], diags = assignment{value: value, at: locate(a.NameRange)}, diags.Extend(more)
	}
	return assignments, fromDiagnostics(diags, locate)
}

// writeAssignments returns one variables file with the given values.
func writeAssignments(assignments map[string]assignment) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(assignments)) {
		fmt.Fprintf(&text, "%s = %s\n", name, hclwrite.TokensForValue(assignments[name].value).Bytes())
	}
	return text.String()
}
