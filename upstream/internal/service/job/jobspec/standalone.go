package jobspec

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// WithVarsAsDefaults returns the text of a job whose variables have the values of Vars as their defaults, so that
// it needs no Vars. The source must be one that Prepare has accepted. ok is false unless it is in HCL's native syntax.
func WithVarsAsDefaults(source Source) (text string, ok bool) {
	original := newDocument(source.Text)
	job, problems := readHCL(original)
	if problems != nil || looksLikeJSON(original.text) {
		return "", false
	}
	var edits []edit
	for name, flag := range source.Vars {
		d := job.variables[name]
		wanted, _, _ := d.resolve()
		if wanted == cty.NilType || wanted.Equals(cty.String) {
			flag = string(hclwrite.TokensForValue(cty.StringVal(flag)).Bytes())
		}
		if d.block == nil {
			return "", false
		}
		edits = append(edits, job.setDefault(d, original.text, flag))
	}
	return original.rewrite(edits).text, true
}

func (o *outline) setDefault(d declaration, text, expression string) edit {
	if d.initial != nil {
		old := d.initial.Range()
		start := o.locate(old).origin().offset
		old.Start = old.End
		return edit{start, o.locate(old).origin().offset, expression}
	}
	start := o.locate(d.block.OpenBraceRange).origin().offset + 1
	end := o.locate(d.block.CloseBraceRange).origin().offset
	body := strings.TrimSpace(strings.TrimSpace(text[start:end]) + "\n  default = " + expression)
	return edit{start, end, "\n  " + body + "\n"}
}
