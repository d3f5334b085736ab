package templates

import (
	"slices"
	"text/template/parse"
)

// maxArgSource bounds the source that is kept of an argument. Calls nest, so all of it would be quadratic.
const maxArgSource = 500

// walker gathers a Template from the parser's trees.
type walker struct {
	Template
	definitions map[string]*parse.Tree
	walked      map[string]bool
	lineBreaks  []int
}

func newWalker(text string, definitions map[string]*parse.Tree) *walker {
	w := &walker{definitions: definitions, walked: map[string]bool{}}
	for offset := range len(text) {
		if text[offset] == '\n' {
			w.lineBreaks = append(w.lineBreaks, offset)
		}
	}
	return w
}

func (w *walker) lineOf(node parse.Node) int {
	breaksBefore, _ := slices.BinarySearch(w.lineBreaks, int(node.Position()))
	return breaksBefore + 1
}

// definition walks a named template once, and reports whether that was now.
func (w *walker) definition(name string, conditional bool) bool {
	if w.walked[name] || w.definitions[name] == nil {
		return false
	}
	w.walked[name] = true
	w.list(w.definitions[name].Root, conditional)
	return true
}

func (w *walker) list(list *parse.ListNode, conditional bool) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		if isKnown := w.statement(node, conditional); !isKnown && !conditional {
			w.output.unknown()
		}
	}
}

// statement reports whether all that the node renders is in w.output.
func (w *walker) statement(node parse.Node, conditional bool) bool {
	switch node := node.(type) {
	case *parse.TextNode:
		if !conditional {
			w.output.text(string(node.Text), w.lineOf(node))
		}
		return true
	case *parse.ActionNode:
		w.pipeline(node.Pipe, conditional)
		return len(node.Pipe.Decl) > 0
	case *parse.IfNode:
		w.branch(&node.BranchNode, conditional, true)
	case *parse.RangeNode:
		w.branch(&node.BranchNode, conditional, true)
	case *parse.WithNode:
		isEntered := waitsForAValue(node.Pipe)
		w.branch(&node.BranchNode, conditional, conditional || !isEntered)
		return isEntered
	case *parse.TemplateNode:
		w.pipeline(node.Pipe, conditional)
		w.inclusions = append(w.inclusions, Inclusion{
			Name: node.Name, Line: w.lineOf(node), Defined: w.definitions[node.Name] != nil, Conditional: conditional,
		})
		return !conditional && w.definition(node.Name, false)
	}
	return false
}

func (w *walker) branch(node *parse.BranchNode, conditional, bodyIsConditional bool) {
	w.pipeline(node.Pipe, conditional)
	w.list(node.List, bodyIsConditional)
	w.list(node.ElseList, true)
}

// waitsForAValue recognises the reads for which a client holds the task back until they give something. A
// `with` on one never takes its `else`. With an empty path they give nothing, so the path must be sure to be there.
func waitsForAValue(pipe *parse.PipeNode) bool {
	words := pipe.Cmds[0].Args
	if len(pipe.Cmds) > 1 || len(words) < 2 {
		return false
	}
	function, isCall := words[0].(*parse.IdentifierNode)
	path, isLiteral := words[1].(*parse.StringNode)
	return isCall && isLiteral && path.Text != "" && slices.Contains([]string{"nomadVar", "secret", "pkiCert"}, function.Ident)
}

func (w *walker) pipeline(pipe *parse.PipeNode, conditional bool) {
	if pipe == nil {
		return
	}
	for i, command := range pipe.Cmds {
		function, isCall := command.Args[0].(*parse.IdentifierNode)
		if isCall {
			w.call(function, command.Args[1:], pipe.Cmds[:i], conditional)
		} else {
			w.operand(command.Args[0], conditional)
		}
		shortCircuits := isCall && (function.Ident == "and" || function.Ident == "or")
		for position, argument := range command.Args[1:] {
			w.operand(argument, conditional || shortCircuits && position > 0)
		}
	}
}

func (w *walker) operand(node parse.Node, conditional bool) {
	switch node := node.(type) {
	case *parse.IdentifierNode:
		w.call(node, nil, nil, conditional)
	case *parse.PipeNode:
		w.pipeline(node, conditional)
	case *parse.ChainNode:
		w.operand(node.Node, conditional)
	}
}

// call notes a call, to which the commands before it in its pipeline give the last argument.
func (w *walker) call(function *parse.IdentifierNode, arguments []parse.Node, before []*parse.CommandNode, conditional bool) {
	call := Call{Function: function.Ident, Line: w.lineOf(function), Conditional: conditional}
	if len(before) > 0 {
		arguments = append(slices.Clip(arguments), &parse.PipeNode{Cmds: before})
	}
	for _, argument := range arguments {
		call.Args = append(call.Args, argOf(argument))
	}
	w.calls = append(w.calls, call)
}

func argOf(node parse.Node) Arg {
	budget := maxArgSource
	if !fits(node, &budget) {
		return Arg{Text: "..."}
	}
	switch node := node.(type) {
	case *parse.StringNode:
		return Arg{Text: node.Text, Literal: true}
	case *parse.PipeNode:
		if len(node.Cmds) == 1 && len(node.Cmds[0].Args) == 1 {
			return argOf(node.Cmds[0].Args[0])
		}
	}
	return Arg{Text: node.String()}
}

// fits takes the length of a node's source from the budget, and stops when that is used up.
func fits(node parse.Node, budget *int) bool {
	*budget--
	if *budget < 0 {
		return false
	}
	switch node := node.(type) {
	case *parse.PipeNode:
		return !slices.ContainsFunc(node.Cmds, func(command *parse.CommandNode) bool { return !fits(command, budget) })
	case *parse.CommandNode:
		return !slices.ContainsFunc(node.Args, func(word parse.Node) bool { return !fits(word, budget) })
	case *parse.ChainNode:
		return fits(node.Node, budget)
	}
	*budget -= len(node.String())
	return *budget >= 0
}
