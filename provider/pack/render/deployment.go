package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Deployment holds what the meta keys of nomad-pack say about where a job comes from.
type Deployment struct {
	// Name defaults to the pack's, with the Ref if there is one.
	Name string
	// Registry and Ref are empty for a local folder.
	Registry, Ref string
	// Namespace and Region are those of a job that names none.
	Namespace, Region string
}

// prepare does to a result what `nomad-pack run` does beyond `nomad-pack render`.
func (d Deployment) prepare(root *pack, request Request, result *Result) error {
	for _, p := range root.all() {
		for _, file := range p.jobs {
			result.JobTemplates = append(result.JobTemplates, p.templatePrefix+file)
		}
	}
	if len(result.JobTemplates) == 0 {
		return fmt.Errorf("pack %q has no job to deploy: no file under %s ends in %s", result.Name, templatesFolder, jobSuffix)
	}
	if len(result.Jobs)+len(result.UnknownJobs) == 0 {
		result.warn("With these variables, pack %q renders no job.", result.Name)
	}
	seen := jobTemplates{}
	for _, name := range slices.Sorted(maps.Keys(result.Jobs)) {
		body := &hclsyntax.Body{} // Job words the error for a text that does not parse, or takes it as JSON.
		if file, diagnostics := hclsyntax.ParseConfig([]byte(result.Jobs[name]), name, hcl.InitialPos); !diagnostics.HasErrors() {
			body = file.Body.(*hclsyntax.Body)
		}
		if function := fileFunction(body); function != "" && !request.AllowFS {
			return fmt.Errorf("%s gives a job that calls %s(), one of HCL's filesystem functions, which can reach any file. "+
				"Set `allowFs` if you trust the pack with this machine's files", name, function)
		}
		if job, sure := identify(result.Jobs[name], body); sure {
			if err := seen.add(name, job, d); err != nil {
				return err
			}
		}
		text, added := withMeta(result.Jobs[name], body, d.meta(result.Name))
		result.Jobs[name] = text
		if !added {
			result.warn("%s gets no `pack.*` meta keys, as it is not one job in HCL with at most one plain `meta`.", name)
		}
	}
	for _, p := range root.all() {
		if request.Syntax == V1 && len(p.nomadVariables) > 0 {
			result.warn("The nomad_variable blocks of pack %q are ignored, as the v1 syntax has none.", p.metadata.Pack.Name)
			continue
		}
		for _, v := range p.nomadVariables {
			if err := result.addVariable(v); err != nil {
				return err
			}
		}
	}
	return nil
}

// fileFunction returns the name of a filesystem function that a job calls, if it calls any. This is
// no guard: Job refuses such a call too, but names an input that a Pack does not have.
func fileFunction(job *hclsyntax.Body) (name string) {
	onPaths := []string{"abspath", "basename", "dirname", "pathexpand"}
	_ = hclsyntax.VisitAll(job, func(node hclsyntax.Node) hcl.Diagnostics {
		call, isCall := node.(*hclsyntax.FunctionCallExpr)
		if isCall && (strings.HasPrefix(call.Name, "file") || slices.Contains(onPaths, call.Name)) {
			name = call.Name
		}
		return nil
	})
	return name
}

// addVariable keeps one of the equal variables that each use of a dependency brings.
func (r *Result) addVariable(v NomadVariable) error {
	for _, earlier := range r.Variables {
		switch samePlace := earlier.Path == v.Path && earlier.Namespace == v.Namespace; {
		case samePlace && maps.Equal(earlier.Items, v.Items):
			return nil
		case samePlace:
			return fmt.Errorf("the nomad_variable blocks %q and %q give different items to the path %q", earlier.Name, v.Name, v.Path)
		case earlier.Name == v.Name:
			v.Name += "@" + v.Path
		}
	}
	r.Variables = append(r.Variables, v)
	return nil
}

// meta leaves out nomad-pack's pack.path, which would differ from machine to machine. Its absence
// is also how Job tells these jobs from those that nomad-pack deployed.
func (d Deployment) meta(packName string) map[string]string {
	return map[string]string{
		"pack.name":            packName,
		"pack.registry":        cmp.Or(d.Registry, "<<local folder>>"),
		"pack.version":         cmp.Or(d.Ref, "<<none>>"),
		"pack.deployment_name": cmp.Or(d.Name, strings.TrimSuffix(packName+"@"+d.Ref, "@")),
	}
}

// withMeta adds keys, and pack.job, to the meta of a job. Every line keeps its number, so that
// Nomad's errors fit the rendered text.
func withMeta(text string, parsed *hclsyntax.Body, meta map[string]string) (edited string, added bool) {
	jobs := blocksOf(parsed, "job")
	if len(jobs) != 1 || len(jobs[0].Labels) != 1 {
		return text, false
	}
	job := jobs[0]
	meta["pack.job"] = job.Labels[0]
	ours := objectText(meta)
	replace := func(r hcl.Range, with string) string { return text[:r.Start.Byte] + with + text[r.End.Byte:] }
	slice := func(r hcl.Range) string { return text[r.Start.Byte:r.End.Byte] }

	attribute, blocks := job.Body.Attributes["meta"], blocksOf(job.Body, "meta")
	switch {
	case attribute == nil && len(blocks) == 0:
		return replace(job.CloseBraceRange, "\n  meta = "+ours+"\n}"), true
	case len(blocks) == 0:
		return replace(attribute.Expr.Range(), "merge("+slice(attribute.Expr.Range())+", "+ours+")"), true
	case attribute == nil && len(blocks) == 1 && blocks[0].Type == "meta" && len(blocks[0].Body.Blocks) == 0:
		// A block cannot have keys with dots, and its body reads the same as an object.
		return replace(blocks[0].Range(), "meta = merge("+bodyAsObject(text, blocks[0])+", "+ours+")"), true
	}
	return text, false
}

// bodyAsObject returns a block's braces and all between them. A first key `for` gets quotes, as it
// would start a for expression.
func bodyAsObject(text string, block *hclsyntax.Block) string {
	start, end := block.OpenBraceRange.Start.Byte, block.CloseBraceRange.End.Byte
	key := block.Body.Attributes["for"]
	if key == nil {
		return text[start:end]
	}
	for _, other := range block.Body.Attributes {
		if other.NameRange.Start.Byte < key.NameRange.Start.Byte {
			return text[start:end]
		}
	}
	return text[start:key.NameRange.Start.Byte] + `"for"` + text[key.NameRange.End.Byte:end]
}

// blocksOf includes the dynamic blocks that expand to the type.
func blocksOf(body *hclsyntax.Body, blockType string) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(body.Blocks), func(b *hclsyntax.Block) bool {
		return b.Type != blockType && (b.Type != "dynamic" || !slices.Equal(b.Labels, []string{blockType}))
	})
}

func objectText(values map[string]string) string {
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		entries = append(entries, fmt.Sprintf("%q = %s", key, hclwrite.TokensForValue(cty.StringVal(values[key])).Bytes()))
	}
	return "{ " + strings.Join(entries, ", ") + " }"
}
