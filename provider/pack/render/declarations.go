package render

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// variablesFile is a pack's variables.hcl.
type variablesFile struct {
	Variables      []variableBlock      `hcl:"variable,block"`
	NomadVariables []nomadVariableBlock `hcl:"nomad_variable,block"`
}

type variableBlock struct {
	Name        string         `hcl:"name,label"`
	Description string         `hcl:"description,optional"`
	Type        *hcl.Attribute `hcl:"type,optional"`
	Default     *hcl.Attribute `hcl:"default,optional"`
	Validations []validation   `hcl:"validation,block"`
}

type nomadVariableBlock struct {
	Label     string    `hcl:"label,label"`
	Path      string    `hcl:"path"`
	Namespace string    `hcl:"namespace,optional"`
	Items     cty.Value `hcl:"items"`
	Range     hcl.Range `hcl:",def_range"`
}

// NomadVariable is a variable that a pack keeps in Nomad, for its tasks to read.
type NomadVariable struct {
	// Name is the block's label, after the aliases of the dependencies that lead to it.
	Name string
	Path string
	// Namespace is empty when the block names none.
	Namespace string
	Items     map[string]string
}

// variable is a declared variable, with the strongest value that it has been given so far.
type variable struct {
	variableBlock
	// fullName is what var files call it.
	fullName string
	kind     cty.Type
	// optionals holds the defaults of the type's optional attributes, if it has any.
	optionals       *typeexpr.Defaults
	value           cty.Value
	secret, unknown bool
}

func (f variablesFile) addTo(p *pack) error {
	p.variables = map[string]*variable{}
	for _, block := range f.Variables {
		v, err := block.declare()
		if err != nil {
			return err
		}
		v.fullName = p.variablePrefix + block.Name
		p.variables[block.Name] = v
	}
	for _, block := range f.NomadVariables {
		items, err := block.textItems()
		if err != nil {
			return fmt.Errorf("%s: the items of nomad_variable %q %w", position(block.Range), block.Label, err)
		}
		p.nomadVariables = append(p.nomadVariables, NomadVariable{
			Name: p.variablePrefix + block.Label, Path: block.Path, Namespace: block.Namespace, Items: items,
		})
	}
	return nil
}

func (b variableBlock) declare() (*variable, error) {
	v := &variable{variableBlock: b, kind: cty.DynamicPseudoType, value: cty.NullVal(cty.DynamicPseudoType)}
	var diagnostics hcl.Diagnostics
	if b.Type != nil {
		if v.kind, v.optionals, diagnostics = typeexpr.TypeConstraintWithDefaults(b.Type.Expr); diagnostics.HasErrors() {
			return nil, firstError(diagnostics)
		}
	}
	if b.Default == nil {
		return v, nil
	}
	if v.value, diagnostics = b.Default.Expr.Value(nil); diagnostics.HasErrors() {
		return nil, firstError(diagnostics)
	}
	v.value = v.withOptionals(v.value)
	// Packs write {} for "not set", whatever attributes the type demands.
	if v.kind.IsObjectType() && v.value.RawEquals(cty.EmptyObjectVal) {
		return v, nil
	}
	var err error
	if v.value, err = convert.Convert(v.value, v.kind); err != nil {
		return nil, fmt.Errorf("%s: the default of variable %q does not fit its type: %w", position(b.Default.Range), b.Name, err)
	}
	return v, nil
}

func (v *variable) withOptionals(value cty.Value) cty.Value {
	if v.optionals == nil || value.IsNull() {
		return value
	}
	return v.optionals.Apply(value)
}

func (b nomadVariableBlock) textItems() (map[string]string, error) {
	if b.Items.IsNull() || !isMapping(b.Items.Type()) {
		return nil, fmt.Errorf("are %s, and must be an object", b.Items.Type().FriendlyName())
	}
	items := map[string]string{}
	for key, value := range b.Items.AsValueMap() {
		if value.IsNull() {
			return nil, fmt.Errorf("have no value for %q", key)
		}
		if text, err := convert.Convert(value, cty.String); err == nil {
			items[key] = text.AsString()
			continue
		}
		text, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
		if err != nil {
			return nil, fmt.Errorf("cannot hold %q: %w", key, err)
		}
		items[key] = string(text)
	}
	return items, nil
}
