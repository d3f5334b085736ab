package render

import (
	"fmt"
	"text/template"
	"text/template/parse"
)

// text/template stops a recursion only at a depth that takes hundreds of megabytes, and starts its
// count anew in each call of tpl. So every template begins and ends with a call of one of these.
const (
	enterFunction = "_enter"
	leaveFunction = "_leave"
)

func (r *renderer) enter() (string, error) {
	if r.depth++; r.depth > maxCallDepth {
		return "", limitError(fmt.Sprintf("calls of `template` and `tpl` nest deeper than the limit of %d. "+
			"Look for a template that calls itself without end", maxCallDepth))
	}
	return "", nil
}

func (r *renderer) leave() string {
	r.depth--
	return ""
}

// countCalls adds the two calls to each template of a set that lacks them.
func countCalls(set *template.Template) {
	for _, t := range set.Templates() {
		if t.Tree == nil || parse.IsEmptyTree(t.Root) || isCounted(t.Root) {
			continue
		}
		nodes := append([]parse.Node{callNode(enterFunction, t.Root.Pos)}, t.Root.Nodes...)
		t.Root.Nodes = append(nodes, callNode(leaveFunction, t.Root.Pos))
	}
}

// isCounted relies on parsed actions having a line, which those of callNode lack.
func isCounted(body *parse.ListNode) bool {
	first, isAction := body.Nodes[0].(*parse.ActionNode)
	return isAction && first.Line == 0
}

func callNode(function string, at parse.Pos) parse.Node {
	call := &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: []parse.Node{parse.NewIdentifier(function).SetPos(at)}}
	pipeline := &parse.PipeNode{NodeType: parse.NodePipe, Pos: at, Cmds: []*parse.CommandNode{call}}
	return &parse.ActionNode{NodeType: parse.NodeAction, Pos: at, Pipe: pipeline}
}
