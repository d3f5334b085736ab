package jobspec

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// bytesPerValue is roughly what a value takes besides its text.
const bytesPerValue = 64

// meter stops an expression that grows without bound. A short one can, and running out of memory
// ends the process.
type meter struct {
	// room is how many more bytes of values may be held at once.
	room       int
	iterations int
	// refusal, once set, makes all that remains evaluate to an unknown.
	refusal string
}

func newMeter() *meter { return &meter{room: maxValues} }

// constant evaluates an expression that has no variables or functions.
func constant(x hcl.Expression) (cty.Value, hcl.Diagnostics) {
	m := newMeter()
	if native, ok := x.(hclsyntax.Expression); ok {
		m.watch(native)
	}
	return m.evaluate(x, nil)
}

// evaluate runs an expression that watch has seen.
func (m *meter) evaluate(x hcl.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	room := m.room
	m.iterations = 0
	value, diags := x.Value(ctx)
	m.room = room
	if refused := m.verdict(x); refused != nil {
		return cty.DynamicVal, refused
	}
	return value, diags
}

// verdict blames an expression for the refusal, if there is one.
func (m *meter) verdict(x hcl.Expression) hcl.Diagnostics {
	if m.refusal == "" {
		return nil
	}
	return hcl.Diagnostics{{Severity: hcl.DiagError, Subject: x.Range().Ptr(), Summary: m.refusal,
		Detail: "Check its loops and numbers, or work the value out in your program."}}
}

// fits reports whether there is room for so many bytes, and refuses the expression if not.
func (m *meter) fits(bytes float64) bool {
	if bytes > float64(m.room) && m.refusal == "" {
		m.refusal = fmt.Sprintf("An expression and its locals need more than %d MiB", maxValues/mebibyte)
	}
	return m.refusal == ""
}

// hold takes the room for a value. Parts that it shares count each time, as writing it out would.
func (m *meter) hold(value cty.Value) {
	_ = cty.Walk(value, func(path cty.Path, v cty.Value) (bool, error) {
		size := ownSize(v)
		if len(path) > 0 {
			size += keySize(path[len(path)-1])
		}
		if !m.fits(float64(size)) {
			return false, overLimit{}
		}
		m.room -= size
		return true, nil
	})
}

func ownSize(v cty.Value) int {
	if v.IsKnown() && !v.IsNull() && v.Type().Equals(cty.Number) {
		exponent := v.AsBigFloat().MantExp(nil)
		// Writing a number in full takes time by the square of its length.
		digits := min(max(exponent, -exponent)/3, maxValues)
		return bytesPerValue + digits*digits
	}
	return bytesPerValue + len(textOf(v))
}

func keySize(step cty.PathStep) int {
	if attribute, ok := step.(cty.GetAttrStep); ok {
		return len(attribute.Name)
	}
	return len(textOf(step.(cty.IndexStep).Key))
}

// textOf is empty for all but a known string.
func textOf(v cty.Value) string {
	if v.IsKnown() && !v.IsNull() && v.Type().Equals(cty.String) {
		return v.AsString()
	}
	return ""
}

// lengthOf is 1 for all but a known collection.
func lengthOf(v cty.Value) int {
	if v.IsKnown() && !v.IsNull() && v.CanIterateElements() {
		return v.LengthInt()
	}
	return 1
}

// watch meters every part of an expression whose value is collected, repeated or turned into text.
func (m *meter) watch(x hclsyntax.Expression) {
	wrap := func(part *hclsyntax.Expression, iterated bool) {
		if *part != nil {
			*part = &metered{hclsyntax.ParenthesesExpr{Expression: *part, SrcRange: (*part).Range()}, m, iterated}
		}
	}
	wrapAll := func(parts []hclsyntax.Expression) {
		for i := range parts {
			wrap(&parts[i], false)
		}
	}
	_ = hclsyntax.VisitAll(x, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.TemplateExpr:
			wrapAll(node.Parts)
		case *hclsyntax.TupleConsExpr:
			wrapAll(node.Exprs)
		case *hclsyntax.FunctionCallExpr:
			wrapAll(node.Args)
		case *hclsyntax.ObjectConsExpr:
			for i := range node.Items {
				wrap(&node.Items[i].KeyExpr, false)
				wrap(&node.Items[i].ValueExpr, false)
			}
		case *hclsyntax.ConditionalExpr:
			wrap(&node.TrueResult, false)
			wrap(&node.FalseResult, false)
		case *hclsyntax.IndexExpr:
			wrap(&node.Key, false)
		case *hclsyntax.ForExpr:
			wrap(&node.CollExpr, true)
			wrap(&node.CondExpr, false)
			wrap(&node.KeyExpr, false)
			wrap(&node.ValExpr, false)
		}
		return nil
	})
}

// metered is built on parentheses, so that HCL's walkers see the expression within.
type metered struct {
	hclsyntax.ParenthesesExpr
	meter    *meter
	iterated bool
}

// UnwrapExpression lets convert read a type from its argument.
func (x *metered) UnwrapExpression() hcl.Expression { return x.Expression }

func (x *metered) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	m := x.meter
	if m.refusal != "" {
		return cty.DynamicVal, nil
	}
	room := m.room
	value, diags := x.Expression.Value(ctx)
	m.room = room // its parts are done with
	m.hold(value)
	if x.iterated && m.refusal == "" {
		if m.iterations += lengthOf(value); m.iterations > maxForIterations {
			m.refusal = fmt.Sprintf("The for loops of an expression repeat more than %d times", maxForIterations)
		}
	}
	if m.refusal != "" {
		return cty.DynamicVal, nil
	}
	return value, diags
}
