package checks

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// maxInterpolatedText is the longest string that is parsed. HCL's parser recurses with no limit.
const maxInterpolatedText = 32 << 10

// text is a string of a config, which the client evaluates as an HCL template.
type text struct {
	value cty.Value
	// references are the dotted names that every evaluation looks up.
	references []string
	// malformed is the ${...} or %{...} that does not parse, if there is one.
	malformed string
}

// interpret evaluates nothing, so no string can make it run for long.
func interpret(source string) text {
	if !strings.Contains(source, "${") && !strings.Contains(source, "%{") {
		return text{value: cty.StringVal(source)}
	}
	if len(source) > maxInterpolatedText {
		return text{value: cty.DynamicVal}
	}
	expression, diagnostics := hclsyntax.ParseTemplate([]byte(source), "", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return text{value: cty.DynamicVal, malformed: sequenceAt(source, value(diagnostics[0].Subject).Start.Byte)}
	}
	result := text{value: cty.UnknownVal(cty.String), references: referencesOf(expression)}
	// An interpolation that stands alone keeps its type, and only a plain name is sure to be a string.
	if alone, isAlone := expression.(*hclsyntax.TemplateWrapExpr); isAlone {
		if _, isName := alone.Wrapped.(*hclsyntax.ScopeTraversalExpr); !isName || isNamespace(result.references[0]) {
			result.value = cty.DynamicVal
		}
	}
	return result
}

// isNamespace is true of the names that can stand for an object of further names.
func isNamespace(name string) bool {
	root, _, _ := strings.Cut(name, ".")
	return root == "attr" || root == "meta" || root == "node" || root == "env" || root == "secret"
}

// sequenceAt returns the ${...} or %{...} in which the parser gave up.
func sequenceAt(source string, offset int) string {
	before := source[:min(offset+2, len(source))]
	start := max(strings.LastIndex(before, "${"), strings.LastIndex(before, "%{"), 0)
	sequence, _, _ := strings.Cut(source[start:], "\n")
	if end := strings.IndexByte(sequence, '}'); end >= 0 {
		return sequence[:end+1]
	}
	return sequence
}

// referencesOf leaves out conditionals and loops, where HCL overlooks the errors of a branch that is not taken.
func referencesOf(expression hclsyntax.Expression) []string {
	var parts []hclsyntax.Expression
	switch e := expression.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return []string{dotted(e.Traversal)}
	case *hclsyntax.TemplateExpr:
		parts = e.Parts
	case *hclsyntax.TemplateWrapExpr:
		parts = append(parts, e.Wrapped)
	case *hclsyntax.FunctionCallExpr:
		parts = e.Args
	case *hclsyntax.IndexExpr:
		parts = append(parts, e.Collection, e.Key)
	case *hclsyntax.SplatExpr:
		parts = append(parts, e.Source)
	case *hclsyntax.BinaryOpExpr:
		if e.Op.Type == cty.Number {
			parts = append(parts, e.LHS, e.RHS)
		}
	}
	var references []string
	for _, part := range parts {
		references = append(references, referencesOf(part)...)
	}
	return references
}

// dotted gives a.b for both a.b and a["b"]. It stops at any other step.
func dotted(traversal hcl.Traversal) string {
	name := traversal.RootName()
	for _, step := range traversal[1:] {
		attribute, isAttribute := step.(hcl.TraverseAttr)
		index, isIndex := step.(hcl.TraverseIndex)
		switch {
		case isAttribute:
			name += "." + attribute.Name
		case isIndex && index.Key.Type() == cty.String:
			name += "." + index.Key.AsString()
		default:
			return name
		}
	}
	return name
}
