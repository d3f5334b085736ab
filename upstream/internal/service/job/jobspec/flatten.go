package jobspec

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// HCL's parser joins the pieces of a template (its lines, and the text around each $ and %) in
// quadratic time: a heredoc of 1 MB takes a server seconds. So a long template is written again
// as a quoted one in which each run of text is a single piece.

// longTemplate is the number of pieces above which a template is flattened.
const longTemplate = 256

// template is the tokens that belong to one template, and not to the expressions within it.
type template struct {
	open, close hclsyntax.Token
	parts       []*hclsyntax.Token
}

// flatten returns the edits that flatten each template of more than limit pieces. When bare,
// the tokens are those of a template with no quotes around it, as in HCL's JSON syntax.
func flatten(tokens hclsyntax.Tokens, bare bool, limit int) []edit {
	var edits []edit
	open := make([]template, 1, 4)
	for i, token := range tokens {
		top := &open[len(open)-1]
		switch token.Type {
		case hclsyntax.TokenOQuote, hclsyntax.TokenOHeredoc:
			open = append(open, template{open: token})
		case hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc:
			if len(open) > 1 {
				top.close = token
				edits = append(edits, top.flatten(limit, `"`, `"`)...)
				open = open[:len(open)-1]
			}
		case hclsyntax.TokenStringLit, hclsyntax.TokenQuotedLit,
			hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl, hclsyntax.TokenTemplateSeqEnd:
			top.parts = append(top.parts, &tokens[i])
		case hclsyntax.TokenEOF:
			if bare && len(open) == 1 {
				top.close = token
				edits = append(edits, top.flatten(limit, `${"`, `"}`)...)
			}
		}
	}
	// What is left open is a syntax error, which the parser would be slow to reach.
	for _, unclosed := range open[1:] {
		edits = append(edits, unclosed.blank(limit)...)
	}
	return edits
}

func isText(token *hclsyntax.Token) bool {
	return token.Type == hclsyntax.TokenStringLit || token.Type == hclsyntax.TokenQuotedLit
}

func replaceToken(token hclsyntax.Token, text string) edit {
	return edit{token.Range.Start.Byte, token.Range.End.Byte, text}
}

// blank drops the text of a long template.
func (t template) blank(limit int) []edit {
	if len(t.parts) <= limit {
		return nil
	}
	var edits []edit
	for _, part := range t.parts {
		if isText(part) {
			edits = append(edits, replaceToken(*part, ""))
		}
	}
	return edits
}

func (t template) flatten(limit int, opener, closer string) []edit {
	if len(t.parts) <= limit {
		return nil
	}
	texts, invalid := t.texts()
	if invalid >= 0 {
		// Only the piece with the bad escape matters, as the parser will report it.
		t.parts = append(t.parts[:invalid:invalid], t.parts[invalid+1:]...)
		return t.blank(limit)
	}
	if bytes.HasPrefix(t.open.Bytes, []byte("<<-")) {
		t.unindent(texts)
	}
	if strings.Join(texts, "") == "" {
		// With no text left, a lone interpolation would no longer be turned into a string.
		return nil
	}
	edits := []edit{replaceToken(t.open, opener)}
	for i := 0; i < len(t.parts); i++ {
		part := t.parts[i]
		if !isText(part) {
			if marked := string(part.Bytes); strings.Contains(marked, "~") {
				edits = append(edits, replaceToken(*part, strings.ReplaceAll(marked, "~", "")))
			}
			continue
		}
		first := i
		for i+1 < len(t.parts) && isText(t.parts[i+1]) {
			i++
		}
		edits = append(edits, edit{part.Range.Start.Byte, t.parts[i].Range.End.Byte,
			escapeAsOnePiece(strings.Join(texts[first:i+1], ""))})
	}
	return append(edits, replaceToken(t.close, closer))
}

// texts decodes each part and applies the ~ markers. invalid is the first part with a bad escape, or -1.
func (t template) texts() (texts []string, invalid int) {
	texts = make([]string, len(t.parts))
	for i, part := range t.parts {
		if !isText(part) {
			continue
		}
		text, diags := hclsyntax.ParseStringLiteralToken(*part)
		if diags.HasErrors() {
			return nil, i
		}
		if i > 0 && !isText(t.parts[i-1]) && bytes.HasPrefix(t.parts[i-1].Bytes, []byte("~")) {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		if i+1 < len(t.parts) && !isText(t.parts[i+1]) && bytes.HasSuffix(t.parts[i+1].Bytes, []byte("~")) {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		texts[i] = text
	}
	return texts, -1
}

// unindent removes the indentation that all lines of a <<- heredoc share. Blank lines stay as they are.
func (t template) unindent(texts []string) {
	shared := math.MaxInt
	var lineStarts []int
	for i, text := range texts {
		if i > 0 && !strings.HasSuffix(texts[i-1], "\n") {
			continue
		}
		content := strings.TrimLeftFunc(text, unicode.IsSpace)
		if content == "" && strings.HasSuffix(text, "\n") {
			continue
		}
		shared = min(shared, countCharacters(text[:len(text)-len(content)]))
		lineStarts = append(lineStarts, i)
	}
	for _, i := range lineStarts {
		texts[i] = texts[i][lengthOfCharacters(texts[i], shared):]
	}
}

// escapeAsOnePiece writes text for a quoted template with no $ or % in it, as each starts a new piece.
func escapeAsOnePiece(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\n':
			out.WriteString(`\n`)
		case r == '"' || r == '\\':
			out.WriteByte('\\')
			out.WriteRune(r)
		case r == '$' || r == '%' || r < ' ':
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
