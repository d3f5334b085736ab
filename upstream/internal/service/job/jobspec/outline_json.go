package jobspec

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// jsonReader outlines a job in HCL's JSON syntax, where each string is a template.
type jsonReader struct {
	*outline
	text     *document
	strings  []jsonString
	problems []problem
}

type jsonString struct {
	token hcl.Range
	*snippet
}

type member struct {
	name       string
	key, value hcl.Expression
}

func readHCLInJSON(text *document) (*outline, []problem) {
	if problems := checkJSON(text); problems != nil {
		return nil, problems
	}
	// Nomad takes a text for JSON only if nothing but spaces comes before the brace.
	text = text.rewrite([]edit{{0, strings.IndexByte(text.text, '{'), ""}})
	r := &jsonReader{outline: newOutline(), text: text}
	r.snippets[nativeName] = &snippet{text: text}
	root, diags := hcljson.ParseExpression([]byte(text.text), nativeName)
	if diags.HasErrors() {
		return nil, fromDiagnostics(diags, r.locate)
	}
	for _, top := range members(root) {
		for _, m := range members(top.value) {
			r.readTopMember(top.name, m)
		}
	}
	r.outline.forCluster = r.forCluster
	return r.outline, r.problems
}

// members lists an object, or the objects of an array, which is how JSON repeats a block.
func members(value hcl.Expression) []member {
	var all []member
	items, _ := hcl.ExprList(value)
	for _, item := range items {
		all = append(all, members(item)...)
	}
	pairs, _ := hcl.ExprMap(value)
	for _, pair := range pairs {
		if name, _ := pair.Key.Value(nil); name.AsString() != "//" {
			all = append(all, member{name.AsString(), pair.Key, pair.Value})
		}
	}
	return all
}

func (r *jsonReader) readTopMember(block string, m member) {
	switch block {
	case "variable":
		d := declaration{at: r.locate(m.key.Range())}
		for _, setting := range members(m.value) {
			switch setting.name {
			case "type":
				d.typeExpr = r.readType(setting.value)
			case "default":
				d.initial = setting.value
			}
		}
		r.variables[m.name] = d
	case "variables":
		r.variables[m.name] = declaration{at: r.locate(m.key.Range()), initial: m.value}
	case "locals":
		r.locals[m.name] = r.inspect(r.syntax(m.value))
	case "job":
		r.readValue(m.value, &r.job)
	}
}

// readType checks a type's nesting, since HCL parses the string that holds it.
func (r *jsonReader) readType(value hcl.Expression) hcl.Expression {
	if text, ok := r.decode(value); ok {
		if _, problems := makeSafe(text, hclsyntax.LexExpression, false, false); problems != nil {
			r.problems = append(r.problems, problems...)
		}
	}
	return value
}

// readValue need not tell blocks from attributes, because only their strings can hold calls.
func (r *jsonReader) readValue(value hcl.Expression, into *scope) {
	if _, isString := r.decode(value); isString {
		into.add(r.inspect(r.syntax(value)))
		return
	}
	if items, diags := hcl.ExprList(value); !diags.HasErrors() {
		for _, item := range items {
			r.readValue(item, into)
		}
		return
	}
	for _, m := range members(value) {
		if strings.Contains(m.name, "${") {
			r.readValue(m.key, into)
		}
		if blocks := members(m.value); m.name == "dynamic" && len(blocks) > 0 {
			for _, block := range blocks {
				r.readDynamic(block.name, block.value, into)
			}
			continue
		}
		r.readValue(m.value, into)
	}
}

func (r *jsonReader) readDynamic(label string, value hcl.Expression, into *scope) {
	if items, diags := hcl.ExprList(value); !diags.HasErrors() {
		for _, item := range items {
			r.readDynamic(label, item, into)
		}
		return
	}
	l := loop{iterator: label}
	for _, m := range members(value) {
		if m.name == "for_each" {
			l.forEach = r.inspect(r.syntax(m.value))
		}
	}
	if l.forEach == nil {
		r.readValue(value, into)
		return
	}
	for _, m := range members(value) {
		if name, ok := r.decode(m.value); ok && m.name == "iterator" {
			l.iterator = name.text
		} else if m.name != "for_each" {
			r.readValue(m.value, &l.content)
		}
	}
	r.addLoop(into, l)
}

// decode returns the content of a JSON string.
func (r *jsonReader) decode(value hcl.Expression) (*document, bool) {
	start := value.Range().Start.Byte
	if r.text.text[start] != '"' {
		return nil, false
	}
	content, _ := value.Value(nil)
	return &document{text: content.AsString(), within: r.text.at(start)}, true
}

// syntax returns the native expression that a JSON value stands for.
func (r *jsonReader) syntax(value hcl.Expression) hclsyntax.Expression {
	if content, ok := r.decode(value); ok {
		return r.template(content, value.Range())
	}
	if items, diags := hcl.ExprList(value); !diags.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: value.Range()}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, r.syntax(item))
		}
		return tuple
	}
	if pairs, diags := hcl.ExprMap(value); !diags.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: value.Range()}
		for _, pair := range pairs {
			item := hclsyntax.ObjectConsItem{KeyExpr: r.syntax(pair.Key), ValueExpr: r.syntax(pair.Value)}
			object.Items = append(object.Items, item)
		}
		return object
	}
	literal, _ := value.Value(nil)
	return &hclsyntax.LiteralValueExpr{Val: literal, SrcRange: value.Range()}
}

func (r *jsonReader) template(content *document, token hcl.Range) hclsyntax.Expression {
	content, problems := makeSafe(content, hclsyntax.LexTemplate, true, false)
	if problems == nil {
		name, in := strconv.Itoa(token.Start.Byte), &snippet{text: content}
		r.snippets[name] = in
		r.strings = append(r.strings, jsonString{token, in})
		syntax, diags := hclsyntax.ParseTemplate([]byte(content.text), name, hcl.InitialPos)
		if problems = fromDiagnostics(diags, r.locate); problems == nil {
			return syntax
		}
	}
	r.problems = append(r.problems, problems...)
	return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: token}
}

func (r *jsonReader) forCluster(table string) *document {
	var edits []edit
	if table != "" {
		edits = append(edits, edit{1, 1,
			`"variable":{"` + table + `":{}},"locals":{"` + table + `":"${var.` + table + `}"},`})
	}
	for _, s := range r.strings {
		content := s.text
		if table != "" {
			content = content.rewrite(r.lookups(s.snippet, table))
		}
		if content.before != nil {
			edits = append(edits, edit{s.token.Start.Byte, s.token.End.Byte, string(mustMarshal(content.text))})
		}
	}
	return r.text.rewrite(edits)
}
