package jobspec

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// evaluator runs the expressions that call filesystem functions, and the locals and dynamic
// blocks that they depend on, to learn each question that the cluster will ask. The values
// themselves are thrown away: the cluster works them out again.
type evaluator struct {
	job   *outline
	files *files
	mark  progress
	root  *hcl.EvalContext

	locals map[string]cty.Value
	// needs has the locals of each expression that is ready to run.
	needs      map[*expression]cty.Value
	iterations int
	problems   []problem
}

var errNotAllowed = errors.New("filesystem functions are off")

func evaluate(job *outline, variables map[string]cty.Value, files *files, mark progress) []problem {
	if !job.callsFiles {
		return nil
	}
	e := &evaluator{
		job:   job,
		files: files,
		mark:  mark,
		root: &hcl.EvalContext{
			Variables: map[string]cty.Value{"var": cty.ObjectVal(variables), "local": cty.EmptyObjectVal},
			Functions: maps.Clone(pureFunctions),
		},
		locals: map[string]cty.Value{},
		needs:  map[*expression]cty.Value{},
	}
	for _, name := range slices.Sorted(maps.Keys(job.locals)) {
		if len(job.locals[name].calls) > 0 {
			e.local(name)
		}
	}
	e.run(job.job, nil)
	return e.problems
}

func (e *evaluator) fail(at hcl.Range, p problem) {
	if len(e.problems) == 0 {
		p.at = e.job.locate(at)
		e.problems = []problem{p}
	}
}

func (e *evaluator) run(s scope, iterators map[string]cty.Value) {
	for _, x := range s.expressions {
		e.value(x, iterators)
	}
	for _, l := range s.loops {
		inner := map[string]cty.Value{}
		maps.Copy(inner, iterators)
		items := e.value(l.forEach, iterators)
		if !items.IsKnown() {
			inner[l.iterator] = cty.DynamicVal
			e.run(l.content, inner)
			continue
		}
		if items.IsNull() || !items.CanIterateElements() {
			continue // the cluster reports it
		}
		for it := items.ElementIterator(); len(e.problems) == 0 && it.Next(); {
			if e.iterations++; e.iterations > maxIterations {
				e.fail(l.forEach.syntax.Range(),
					problem{summary: fmt.Sprintf("Dynamic blocks that read files repeat more than %d times", maxIterations)})
			}
			key, value := it.Element()
			inner[l.iterator] = cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})
			e.run(l.content, inner)
		}
	}
}

func (e *evaluator) local(name string) cty.Value {
	if value, started := e.locals[name]; started {
		return value
	}
	e.locals[name] = cty.DynamicVal // what a local that depends on itself sees
	value := e.value(e.job.locals[name], nil)
	e.locals[name] = value
	return value
}

func (e *evaluator) value(x *expression, iterators map[string]cty.Value) cty.Value {
	if _, ready := e.needs[x]; !ready && len(e.problems) == 0 {
		e.needs[x] = e.bindNames(x, iterators)
		e.bindFunctions(x)
		// Only once, as a mark costs more than an iteration. A later one is blamed on the end of its loop.
		e.mark.at(e.job.locate(x.syntax.Range()))
	}
	if len(e.problems) > 0 {
		return cty.DynamicVal
	}
	ctx := e.root
	if len(iterators) > 0 || e.needs[x].LengthInt() > 0 {
		ctx = ctx.NewChild()
		ctx.Variables = map[string]cty.Value{"local": e.needs[x]}
		maps.Copy(ctx.Variables, iterators)
	}
	value, diags := x.syntax.Value(ctx)
	for _, d := range diags {
		e.report(d, x)
	}
	for _, c := range x.calls {
		if !c.reached && e.files.allowed && !value.IsWhollyKnown() {
			e.fail(c.node.NameRange, undecided(c))
		}
	}
	return value
}

func (e *evaluator) report(d *hcl.Diagnostic, x *expression) {
	at, p := x.syntax.Range(), problem{summary: d.Summary, detail: callSuffix.ReplaceAllString(d.Detail, "")}
	if d.Subject != nil {
		at = *d.Subject
	}
	if extra, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](d); ok {
		var failed *callFailure
		switch err := extra.FunctionCallError(); {
		case errors.Is(err, errNotAllowed):
			p = notAllowed()
		case errors.As(err, &failed):
			p = problem{summary: "Call to " + failed.function + " failed", detail: err.Error() + ".",
				hint: pathsHint}
		case errors.As(err, &function.PanicError{}):
			p.detail = "The function cannot take these arguments."
		}
	}
	e.fail(at, p)
}

type callFailure struct {
	function string
	error
}

func notAllowed() problem {
	return problem{summary: "Filesystem functions are off", hint: "Set `hcl2.allowFs` to let the job read files."}
}

func undecided(c *call) problem {
	return problem{summary: "The arguments of " + c.function + " are not known before the cluster parses the job",
		hint: "A path cannot depend on uuidv4, bcrypt, an unknown function, or a local that refers to itself."}
}

// bindNames returns the locals that x uses. Like Nomad, it takes any name that nothing defines,
// such as attr.kernel.name, for text that a client will interpolate.
func (e *evaluator) bindNames(x *expression, iterators map[string]cty.Value) cty.Value {
	locals := map[string]cty.Value{}
	undefined := map[hcl.Range]bool{}
	for _, reference := range x.syntax.Variables() {
		root := reference.RootName()
		if _, bound := iterators[root]; bound || root == "var" {
			continue
		}
		if root != "local" {
			undefined[reference.SourceRange()] = true
			continue
		}
		for _, name := range e.localsOf(reference) {
			locals[name] = e.local(name)
		}
	}
	_ = hclsyntax.VisitAll(x.syntax, func(node hclsyntax.Node) hcl.Diagnostics {
		if name, ok := node.(*hclsyntax.ScopeTraversalExpr); ok && undefined[name.Traversal.SourceRange()] {
			r := name.Traversal.SourceRange()
			written := e.job.snippets[r.Filename].text.text[r.Start.Byte:r.End.Byte]
			name.Traversal = hcl.Traversal{hcl.TraverseRoot{Name: written, SrcRange: r}}
			e.root.Variables[written] = cty.StringVal("${" + written + "}")
		}
		return nil
	})
	return cty.ObjectVal(locals)
}

func (e *evaluator) localsOf(reference hcl.Traversal) []string {
	if len(reference) > 1 {
		if step, ok := reference[1].(hcl.TraverseAttr); ok {
			if e.job.locals[step.Name] == nil {
				return nil
			}
			return []string{step.Name}
		}
	}
	return slices.Sorted(maps.Keys(e.job.locals))
}

// callSuffix is what bindFunctions adds to a name.
var callSuffix = regexp.MustCompile(`#call\d+`)

// bindFunctions gives each call a function of its own, which knows where it stands.
func (e *evaluator) bindFunctions(x *expression) {
	for _, c := range x.calls {
		c.node.Name = fmt.Sprintf("%s#call%d", c.function, len(e.root.Functions))
		e.root.Functions[c.node.Name] = e.answerer(c)
	}
	_ = hclsyntax.VisitAll(x.syntax, func(node hclsyntax.Node) hcl.Diagnostics {
		if c, ok := node.(*hclsyntax.FunctionCallExpr); ok {
			if _, known := e.root.Functions[c.Name]; !known {
				e.root.Functions[c.Name] = clusterOnly
			}
		}
		return nil
	})
}

func (e *evaluator) answerer(c *call) function.Function {
	definition := fileFunctions[c.function]
	parameters := []function.Parameter{
		{Name: "path", Type: cty.String, AllowUnknown: true},
		{Name: "pattern", Type: cty.String, AllowUnknown: true},
	}
	return function.New(&function.Spec{
		Params: parameters[:definition.arguments],
		Type:   function.StaticReturnType(definition.result),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			c.reached = true
			return e.answer(c, args)
		},
	})
}

func (e *evaluator) answer(c *call, args []cty.Value) (cty.Value, error) {
	switch {
	case !e.files.allowed && c.guarded:
		// The cluster would quietly take the fallback, and so run another job than the CLI would.
		e.fail(c.node.NameRange, notAllowed())
	case !e.files.allowed:
		return cty.NilVal, errNotAllowed
	case !cty.TupleVal(args).IsWhollyKnown():
		e.fail(c.node.NameRange, undecided(c))
	}
	if len(e.problems) > 0 {
		return cty.UnknownVal(fileFunctions[c.function].result), nil
	}
	value, err := e.files.call(c.function, args)
	if err == nil {
		return value, nil
	}
	if limit := (overLimit{}); errors.As(err, &limit) {
		e.fail(c.node.NameRange, limit.problem)
	}
	return cty.NilVal, &callFailure{c.function, err}
}
