// Package spec is the typed form of a job: its types, which follow nomad/api's structs and their
// hcl tags, and the ways from a value of them to a job and back.
//
// A spec becomes a job by being written as HCL, which the cluster then parses. So it gets the
// same defaults as a job file, and a cluster that lacks a field refuses it rather than drops it.
package spec

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/nomad/api"
)

// Kind is the sort of a value.
type Kind int

// The kinds. Those from List on hold other values.
const (
	String Kind = iota
	Duration
	Int
	Number
	Bool
	List
	Map
	// FreeForm is an object with any keys and any values.
	FreeForm
	Object
)

// Type is the type of a value.
type Type struct {
	Kind Kind
	// Enum lists the known values of a String.
	Enum *Enum
	// Element is what a List or a Map holds.
	Element *Type
	// Block is what an Object is.
	Block *Block
}

// Block is a type of object, and a block of HCL.
type Block struct {
	// Name is the name of the type in the SDKs.
	Name, Description string
	// Fields has the label first, if there is one.
	Fields []*Field
}

// Field is a property of a Block.
type Field struct {
	Type
	// Name is in camelCase, and plural for a repeated block.
	Name                    string
	Description, Deprecated string
	Required                bool

	hclName          string
	isLabel, isBlock bool
	// apiName is the field of nomad/api's struct. It is empty for what only the parser knows.
	apiName string
	// keepsZero means that the API tells zero from unset.
	keepsZero bool
	// byLabel means that the API keeps the blocks of a List in a map.
	byLabel bool
	// alsoAttribute means that a Map block may be written as an attribute, whose keys may be any text.
	alsoAttribute bool
	// driver is set for a task's field that stands for that driver and its config.
	driver string
	// key is "Block.field", without the prefix of the type's name.
	key string
}

// Field returns the field of a name, or nil.
func (b *Block) Field(name string) *Field {
	if i := slices.IndexFunc(b.Fields, func(f *Field) bool { return f.Name == name }); i >= 0 {
		return b.Fields[i]
	}
	return nil
}

// InReadingOrder has the label and the attributes first, then a task's driver, and groups and tasks, which are long, last.
func (b *Block) InReadingOrder() []*Field {
	rank := func(f *Field) int {
		switch {
		case !f.isBlock:
			return 0
		case f.driver != "":
			return 1
		case f.hclName == "group" || f.hclName == "task":
			return 3
		}
		return 2
	}
	return slices.SortedStableFunc(slices.Values(b.Fields), func(a, b *Field) int { return rank(a) - rank(b) })
}

// Model is every type of a spec.
type Model struct {
	Job    *Block
	Blocks []*Block
	Enums  []*Enum
	// Gaps names the fields of nomad/api that have an hcl tag and no type here. There should be none.
	Gaps []string

	byName map[string]*Block
}

// typePrefix starts the name of every type.
const typePrefix = "JobSpec"

// Types returns the model of the nomad/api that is linked in.
var Types = sync.OnceValue(func() *Model { return newModel(reflect.TypeFor[api.Job]()) })

func newModel(job reflect.Type) *Model {
	m := &Model{byName: map[string]*Block{}}
	m.Job = m.block(job, "Job", "job")
	return m
}

func (m *Model) block(t reflect.Type, name, hclName string) *Block {
	if b := m.byName[name]; b != nil {
		return b
	}
	b := &Block{
		Name:        typePrefix + strings.TrimPrefix(name, "Job"),
		Description: cmp.Or(descriptions[name], fmt.Sprintf("The %s block of a job.", code(hclName))),
	}
	m.byName[name], m.Blocks = b, append(m.Blocks, b)
	for _, source := range slices.Concat(slices.Collect(t.Fields()), parserFields[name]) {
		if f := m.field(name, source); f != nil {
			f.Description = cmp.Or(descriptions[f.key], f.plainDescription(hclName))
			b.Fields = append(b.Fields, f)
		}
	}
	if name == "Task" {
		b.Fields = append(b.Fields, m.driverFields()...)
	}
	if i := slices.IndexFunc(b.Fields, func(f *Field) bool { return f.isLabel }); i > 0 {
		b.Fields = slices.Concat(b.Fields[i:i+1], b.Fields[:i], b.Fields[i+1:])
	}
	return b
}

func (m *Model) field(block string, source reflect.StructField) *Field {
	tag, tagged := source.Tag.Lookup("hcl")
	hclName, role, _ := strings.Cut(tag, ",")
	if !tagged || leftOut[block+"."+hclName] != "" {
		return nil
	}
	if block == "Job" && hclName == "id" {
		role = "label"
	} else if role == "label" {
		hclName = "name"
	}
	f := &Field{
		Name:      camelCase(hclName),
		Required:  role == "" || role == "label",
		hclName:   hclName,
		isLabel:   role == "label",
		isBlock:   role == "block",
		apiName:   source.Name,
		keepsZero: source.Type.Kind() == reflect.Pointer,
	}
	t, known := m.typeOf(source.Type, block+"."+hclName, hclName)
	if !known || !slices.Contains([]string{"", "optional", "label", "block"}, role) {
		m.Gaps = append(m.Gaps, block+"."+source.Name)
		return nil
	}
	if f.Type = t; f.isBlock && f.Kind == List {
		f.Name, f.byLabel = plural(f.Name), source.Type.Kind() == reflect.Map
	}
	f.key = block + "." + f.Name
	f.alsoAttribute = alsoAttributes[f.key]
	f.Deprecated = deprecations[f.key]
	if f.Enum = enumOf(f.key); f.Enum != nil && !slices.Contains(m.Enums, f.Enum) {
		m.Enums = append(m.Enums, f.Enum)
	}
	return f
}

func (m *Model) typeOf(t reflect.Type, place, hclName string) (Type, bool) {
	zero := reflect.Zero(t)
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return m.typeOf(t.Elem(), place, hclName)
	case t == reflect.TypeFor[time.Duration]():
		return Type{Kind: Duration}, true
	case kind == reflect.String:
		return Type{Kind: String}, true
	case kind == reflect.Bool:
		return Type{Kind: Bool}, true
	case zero.CanInt() || zero.CanUint():
		return Type{Kind: Int}, true
	case zero.CanFloat():
		return Type{Kind: Number}, true
	case kind == reflect.Struct:
		return Type{Kind: Object, Block: m.block(t, cmp.Or(typeNames[place], typeNames[t.Name()], t.Name()), hclName)}, true
	case t == reflect.TypeFor[map[string]any]():
		return Type{Kind: FreeForm}, true
	case kind == reflect.Slice || kind == reflect.Map && t.Key().Kind() == reflect.String:
		element, known := m.typeOf(t.Elem(), place, hclName)
		// The API keeps some labelled blocks by their label. They are repeated blocks like any other.
		if kind == reflect.Map && element.Kind != Object {
			return Type{Kind: Map, Element: &element}, known
		}
		return Type{Kind: List, Element: &element}, known
	}
	return Type{}, false
}

func (f *Field) plainDescription(block string) string {
	switch {
	case f.isLabel:
		return fmt.Sprintf("The label of the %s block.", code(block))
	case f.isBlock && f.Kind == List:
		return fmt.Sprintf("The %s blocks of the %s block.", code(f.hclName), code(block))
	case f.Kind == Duration:
		return fmt.Sprintf("The %s setting of the %s block, a duration such as `30s`.", code(f.hclName), code(block))
	}
	return fmt.Sprintf("The %s setting of the %s block.", code(f.hclName), code(block))
}

func code(hclName string) string { return "`" + hclName + "`" }

func camelCase(snake string) string {
	parts := strings.Split(snake, "_")
	for i, part := range parts {
		if i > 0 && part != "" {
			parts[i] = strings.ToUpper(part[:1]) + part[1:]
		}
	}
	return strings.Join(parts, "")
}

func plural(name string) string {
	switch {
	case strings.HasSuffix(name, "ss"):
		return name + "es"
	case strings.HasSuffix(name, "s"):
		return name
	case strings.HasSuffix(name, "y") && !strings.ContainsAny(name[len(name)-2:], "aeou"):
		return strings.TrimSuffix(name, "y") + "ies"
	}
	return name + "s"
}
