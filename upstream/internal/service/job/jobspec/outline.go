package jobspec

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// outline is what this package needs to know of a job, in either of HCL's syntaxes.
type outline struct {
	variables map[string]declaration
	locals    map[string]*expression
	// job holds only what calls a filesystem function.
	job scope

	callsFiles, volatile bool
	// boundNames are the iterators of dynamic blocks and for expressions.
	boundNames map[string]bool

	// snippets are the texts that were parsed, by the file name in their ranges.
	snippets map[string]*snippet
	// forCluster returns the text to send. Calls are answered from the variable named table, if any.
	forCluster func(table string) *document
}

// snippet is a whole job in native syntax, or one string of a job in JSON syntax.
type snippet struct {
	text  *document
	calls []*call
}

type declaration struct {
	at                place
	typeExpr, initial hcl.Expression
	// block is set for a variable block in native syntax.
	block *hclsyntax.Block
}

// scope is the expressions that see the same iterators.
type scope struct {
	expressions []*expression
	loops       []loop
}

// loop is a dynamic block.
type loop struct {
	forEach  *expression
	iterator string
	content  scope
}

type expression struct {
	syntax hclsyntax.Expression
	calls  []*call
}

// call is one use of a filesystem function.
type call struct {
	function string
	node     *hclsyntax.FunctionCallExpr
	// guarded means within try or can, which would hide a failure.
	guarded bool
	reached bool
}

func newOutline() *outline {
	return &outline{
		variables:  map[string]declaration{},
		locals:     map[string]*expression{},
		boundNames: map[string]bool{},
		snippets:   map[string]*snippet{},
	}
}

func (o *outline) locate(r hcl.Range) place {
	if s := o.snippets[r.Filename]; s != nil {
		return s.text.at(r.Start.Byte)
	}
	return place{}
}

func (s scope) empty() bool { return len(s.expressions) == 0 && len(s.loops) == 0 }

func (s *scope) add(e *expression) {
	if len(e.calls) > 0 {
		s.expressions = append(s.expressions, e)
	}
}

func (o *outline) addLoop(s *scope, l loop) {
	o.boundNames[l.iterator] = true
	if l.content.empty() {
		s.add(l.forEach)
	} else {
		s.loops = append(s.loops, l)
	}
}

// inspect finds the calls in an expression.
func (o *outline) inspect(syntax hclsyntax.Expression) *expression {
	finder := &callFinder{outline: o}
	_ = hclsyntax.Walk(syntax, finder)
	return &expression{syntax: syntax, calls: finder.calls}
}

type callFinder struct {
	outline *outline
	calls   []*call
	guards  int
}

func isGuard(node hclsyntax.Node) bool {
	c, ok := node.(*hclsyntax.FunctionCallExpr)
	return ok && (c.Name == "try" || c.Name == "can")
}

func (f *callFinder) Enter(node hclsyntax.Node) hcl.Diagnostics {
	switch node := node.(type) {
	case *hclsyntax.ForExpr:
		f.outline.boundNames[node.KeyVar], f.outline.boundNames[node.ValVar] = true, true
	case *hclsyntax.FunctionCallExpr:
		if isGuard(node) {
			f.guards++
		}
		f.outline.volatile = f.outline.volatile || volatileFunctions[node.Name]
		if _, ok := fileFunctions[node.Name]; ok {
			c := &call{function: node.Name, node: node, guarded: f.guards > 0}
			f.calls = append(f.calls, c)
			in := f.outline.snippets[node.NameRange.Filename]
			in.calls = append(in.calls, c)
			f.outline.callsFiles = true
		}
	}
	return nil
}

func (f *callFinder) Exit(node hclsyntax.Node) hcl.Diagnostics {
	if isGuard(node) {
		f.guards--
	}
	return nil
}

// unusedName is a name that no variable or local has.
func (o *outline) unusedName() string {
	for name := "pulumi_files"; ; name += "_" {
		if _, declared := o.variables[name]; !declared && o.locals[name] == nil {
			return name
		}
	}
}

// lookups turns each call into an index into the table, leaving the arguments as they are, so
// that file(x) becomes var.table[format("file %q", x)]. A call that failed here has no entry,
// and so fails there too, as try and the conditional expect.
func (o *outline) lookups(in *snippet, table string) []edit {
	root := "var."
	if o.boundNames["var"] {
		root = "local."
	}
	edits := make([]edit, 0, 2*len(in.calls)+1)
	for _, c := range in.calls {
		opening, closing := root+table+"[format("+strconv.Quote(keyFormat(c.function))+", ", ")]"
		if c.function == "fileset" {
			opening, closing = "convert("+opening, closing+", set(string))"
		}
		edits = append(edits,
			edit{c.node.NameRange.Start.Byte, c.node.OpenParenRange.End.Byte, opening},
			edit{c.node.CloseParenRange.Start.Byte, c.node.CloseParenRange.End.Byte, closing})
	}
	return edits
}

func keyFormat(function string) string {
	return function + strings.Repeat(" %q", fileFunctions[function].arguments)
}

// lexer is one of hclsyntax's Lex functions.
type lexer func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

// makeSafe checks the nesting of a text and flattens it, after which it parses in linear time.
func makeSafe(text *document, lex lexer, bare, isBody bool) (*document, []problem) {
	tokens, diags := lex([]byte(text.text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, fromDiagnostics(diags, func(r hcl.Range) place { return text.at(r.Start.Byte) })
	}
	if problems := checkNesting(text, tokens, level{endsAtNewlines: isBody}); problems != nil {
		return nil, problems
	}
	return text.rewrite(flatten(tokens, bare, longTemplate)), nil
}

// nativeName is the file name in the ranges of a job in native syntax.
const nativeName = "input.hcl"

func readHCL(text *document) (*outline, []problem) {
	if looksLikeJSON(text.text) {
		return readHCLInJSON(text)
	}
	text, problems := makeSafe(text, hclsyntax.LexConfig, false, true)
	if problems != nil {
		return nil, problems
	}
	file, diags := hclsyntax.ParseConfig([]byte(text.text), nativeName, hcl.InitialPos)
	problems = fromDiagnostics(diags, func(r hcl.Range) place { return text.at(r.Start.Byte) })
	if problems != nil {
		return nil, problems
	}
	return outlineNative(text, file.Body.(*hclsyntax.Body)), nil
}

func outlineNative(text *document, body *hclsyntax.Body) *outline {
	o, whole := newOutline(), &snippet{text: text}
	o.snippets[nativeName] = whole
	for _, block := range body.Blocks {
		o.readTopBlock(block)
	}
	o.forCluster = func(table string) *document {
		if table == "" {
			return text
		}
		declaration := "\nvariable \"" + table + "\" {}\nlocals {\n" + table + " = var." + table + "\n}\n"
		return text.rewrite(append(o.lookups(whole, table), edit{len(text.text), len(text.text), declaration}))
	}
	return o
}

func (o *outline) readTopBlock(block *hclsyntax.Block) {
	switch {
	case block.Type == "variable" && len(block.Labels) > 0:
		d := declaration{at: o.locate(block.TypeRange), block: block}
		if a := block.Body.Attributes["type"]; a != nil {
			d.typeExpr = a.Expr
		}
		if a := block.Body.Attributes["default"]; a != nil {
			d.initial = a.Expr
		}
		o.variables[block.Labels[0]] = d
	case block.Type == "variables":
		for name, a := range block.Body.Attributes {
			o.variables[name] = declaration{at: o.locate(a.NameRange), initial: a.Expr}
		}
	case block.Type == "locals":
		for name, a := range block.Body.Attributes {
			o.locals[name] = o.inspect(a.Expr)
		}
	case block.Type == "job":
		o.readBody(block.Body, &o.job)
	}
}

func (o *outline) readBody(body *hclsyntax.Body, into *scope) {
	inOrder := slices.SortedFunc(maps.Values(body.Attributes), func(a, b *hclsyntax.Attribute) int {
		return cmp.Compare(a.SrcRange.Start.Byte, b.SrcRange.Start.Byte)
	})
	for _, a := range inOrder {
		into.add(o.inspect(a.Expr))
	}
	for _, block := range body.Blocks {
		forEach := block.Body.Attributes["for_each"]
		if block.Type != "dynamic" || len(block.Labels) != 1 || forEach == nil {
			o.readBody(block.Body, into)
			continue
		}
		l := loop{forEach: o.inspect(forEach.Expr), iterator: block.Labels[0]}
		if a := block.Body.Attributes["iterator"]; a != nil {
			l.iterator = hcl.ExprAsKeyword(a.Expr)
		}
		delete(block.Body.Attributes, "for_each")
		o.readBody(block.Body, &l.content)
		o.addLoop(into, l)
	}
}
