package render

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// assignment is one entry of a var file.
type assignment struct {
	name  string
	value cty.Value
	where hcl.Range
}

func parseVarFile(name, text string) ([]assignment, error) {
	var object hcl.Expression
	var diagnostics hcl.Diagnostics
	switch strings.ToLower(filepath.Ext(name)) {
	case ".hcl":
		// The file is the inside of an object. The opening brace is on line 0, so that its own lines keep their numbers.
		object, diagnostics = hclsyntax.ParseExpression([]byte("{\n"+text+"\n}"), name, hcl.Pos{Line: 0, Column: 1})
	case ".json":
		object, diagnostics = hcljson.ParseExpression([]byte(text), name)
	default:
		return nil, fmt.Errorf("the name of var file %s must end in .hcl or .json", name)
	}
	if diagnostics.HasErrors() {
		return nil, firstError(diagnostics)
	}
	entries, diagnostics := hcl.ExprMap(object)
	if diagnostics.HasErrors() {
		return nil, fmt.Errorf("var file %s must hold names with their values, as one object in JSON", name)
	}
	var assignments []assignment
	for _, entry := range entries {
		key, err := keyName(entry.Key)
		if err != nil {
			return nil, err
		}
		value, diagnostics := entry.Value.Value(nil)
		if diagnostics.HasErrors() {
			return nil, firstError(diagnostics)
		}
		assignments = append(assignments, assignment{key, value, entry.Key.Range()})
	}
	return assignments, nil
}

// keyName reads a key that is bare, quoted or dotted.
func keyName(key hcl.Expression) (string, error) {
	if value, diagnostics := key.Value(nil); !diagnostics.HasErrors() && value.Type() == cty.String && !value.IsNull() {
		return value.AsString(), nil
	}
	invalid := fmt.Errorf("%s: a key must be the name of a variable, such as `count` or `database.port`", position(key.Range()))
	traversal, diagnostics := hcl.AbsTraversalForExpr(key)
	if diagnostics.HasErrors() {
		return "", invalid
	}
	name := traversal.RootName()
	for _, step := range traversal[1:] {
		attribute, ok := step.(hcl.TraverseAttr)
		if !ok {
			return "", invalid
		}
		name += "." + attribute.Name
	}
	return name, nil
}

// parseVarFileV1 reads plain HCL attributes. One that is named after the pack holds more of them.
func parseVarFileV1(name, text string, root *pack) ([]assignment, error) {
	file, diagnostics := hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, firstError(diagnostics)
	}
	attributes, diagnostics := file.Body.JustAttributes()
	if diagnostics.HasErrors() {
		return nil, firstError(diagnostics)
	}
	packName := root.metadata.Pack.Name
	folder, _, _ := strings.Cut(filepath.Base(root.dir), "@")
	inOrder := func(a, b *hcl.Attribute) int { return cmp.Compare(a.Range.Start.Byte, b.Range.Start.Byte) }
	var assignments []assignment
	for _, attribute := range slices.SortedFunc(maps.Values(attributes), inOrder) {
		value, diagnostics := attribute.Expr.Value(nil)
		switch {
		case diagnostics.HasErrors():
			return nil, firstError(diagnostics)
		case attribute.Name == packName && isMapping(value.Type()) && !value.IsNull():
			for key, inner := range value.Elements() {
				assignments = append(assignments, assignment{key.AsString(), inner, attribute.Range})
			}
		case folder != packName && root.variables[attribute.Name] != nil:
			return nil, fmt.Errorf("%s: in v1, %q sets a variable of the pack that is named like the folder, %q, but the pack is %q. "+
				"Rename the folder, or use `vars`", position(attribute.Range), attribute.Name, folder, packName)
		default:
			assignments = append(assignments, assignment{attribute.Name, value, attribute.Range})
		}
	}
	return assignments, nil
}
