package spec

import (
	"math"
	"slices"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/drivers"
)

// typedDrivers are those whose config a task can give as a field of its own, in place of driver and config.
var typedDrivers = []string{"docker", "podman", "exec", "raw_exec", "java"}

// driverFields returns a task's field for each typed driver.
func (m *Model) driverFields() []*Field {
	var fields []*Field
	for _, name := range typedDrivers {
		driver, _ := drivers.Find(name)
		description := withFieldNames(driver.Description, driver.Keys)
		fields = append(fields, &Field{
			Type:        Type{Kind: Object, Block: m.driverBlock(camelCase("_"+name), description, driver.Keys)},
			Name:        camelCase(name),
			Description: description + " It takes the place of `driver` and `config`.",
			hclName:     "config",
			isBlock:     true,
			key:         "Task." + camelCase(name),
			driver:      name,
		})
	}
	return fields
}

func (m *Model) driverBlock(name, description string, keys []drivers.Key) *Block {
	if b := m.byName[name]; b != nil {
		return b
	}
	b := &Block{Name: typePrefix + name, Description: description}
	m.byName[name] = b
	m.Blocks = append(m.Blocks, b)
	for _, key := range keys {
		f := &Field{
			Type:        m.driverType(name, key),
			Name:        camelCase(key.Name),
			Description: withFieldNames(key.Description, keys),
			Required:    key.Required,
			hclName:     key.Name,
			key:         name + "." + camelCase(key.Name),
		}
		f.isBlock = f.Kind == Map || key.Keys != nil
		f.alsoAttribute = f.Kind == Map
		if key.Since != "" {
			f.Description += " It needs Nomad " + key.Since + "."
		}
		if key.ReplacedBy != "" {
			f.Deprecated = "Use " + code(camelCase(key.ReplacedBy)) + "."
		}
		b.Fields = append(b.Fields, f)
	}
	return b
}

func (m *Model) driverType(parent string, key drivers.Key) Type {
	switch key.Type {
	case drivers.Bool:
		return Type{Kind: Bool}
	case drivers.Number:
		// Pulumi's integers have 32 bits in Java and C#.
		if key.Wide {
			return Type{Kind: Number}
		}
		return Type{Kind: Int}
	case drivers.StringList, drivers.Any:
		return Type{Kind: List, Element: &Type{Kind: String}}
	case drivers.StringMaps, drivers.StringBlock:
		return Type{Kind: Map, Element: &Type{Kind: String}}
	case drivers.NumberMaps:
		return Type{Kind: Map, Element: &Type{Kind: Int}}
	case drivers.Block:
		return Type{Kind: Object, Block: m.driverBlock(parent+camelCase("_"+key.Name), key.Description, key.Keys)}
	case drivers.BlockList:
		name := parent + camelCase("_"+strings.TrimSuffix(key.Name, "s"))
		return Type{Kind: List, Element: &Type{Kind: Object, Block: m.driverBlock(name, key.Description, key.Keys)}}
	}
	return Type{Kind: String}
}

// withFieldNames respells the keys that a description mentions.
func withFieldNames(description string, keys []drivers.Key) string {
	for _, key := range keys {
		description = strings.ReplaceAll(description, code(key.Name), code(camelCase(key.Name)))
	}
	return description
}

// checkOneDriver refuses a task that says in two ways what runs it. An unknown value may turn out to be unset.
func (v *validator) checkOneDriver(task map[string]any, b *Block, at Path) {
	var typed, others []string
	for _, f := range b.Fields {
		switch value := task[f.Name]; {
		case value == nil || value == (Unknown{}):
		case f.driver != "":
			typed = append(typed, f.Name)
		case f.key == "Task.driver" || f.key == "Task.config":
			others = append(others, f.Name)
		}
	}
	switch {
	case len(typed) > 1:
		v.refuse(at, "has %s, but a task has one driver; keep one of them", strings.Join(typed, " and "))
	case len(typed) == 1 && len(others) > 0:
		v.refuse(at.With(typed[0]), "takes the place of driver and config; remove %s", strings.Join(others, " and "))
	}
}

// typeDriver puts the typed form in place of a task's driver and config, if that gives exactly the parsed config.
func typeDriver(task map[string]any, parsedConfig any, b *Block) {
	for _, f := range b.Fields {
		if f.driver == "" || f.driver != task["driver"] {
			continue
		}
		if typed, whole := fromConfigBlock(parsedConfig, f.Block); whole {
			task[f.Name] = typed
			delete(task, "driver")
			delete(task, "config")
		}
	}
}

func fromConfigBlock(value any, b *Block) (typed map[string]any, whole bool) {
	config, isBlock := value.(map[string]any)
	typed = map[string]any{}
	for _, f := range b.Fields {
		given, isSet := config[f.hclName]
		if !isSet && !f.Required {
			continue
		}
		typed[f.Name], whole = fromConfigValue(given, f.Type)
		if !whole {
			return nil, false
		}
	}
	return typed, isBlock && len(typed) == len(config)
}

// fromConfigValue makes no conversion, not even one that the driver would, as the job must stay the same.
func fromConfigValue(value any, t Type) (typed any, whole bool) {
	items, isList := value.([]any)
	switch {
	case t.Kind == List && t.Element.Kind == Object:
		whole = len(items) > 0
		typed = mapItems(items, func(item any) any {
			block, itemWhole := fromConfigBlock(item, t.Element.Block)
			whole = whole && itemWhole
			return block
		})
		return typed, whole
	case t.Kind == List:
		return value, isList && !slices.ContainsFunc(items, func(item any) bool { return !isExactly(item, t.Element.Kind) })
	case t.Kind < List:
		return value, isExactly(value, t.Kind)
	// The parser makes a list of one of a block, and of an object too.
	case len(items) != 1 || !isObject(items[0]):
		return nil, false
	case t.Kind == Map:
		return items[0], !anyEntry(items[0], func(_ string, entry any) bool { return !isExactly(entry, t.Element.Kind) })
	}
	return fromConfigBlock(items[0], t.Block)
}

func isExactly(value any, kind Kind) bool {
	switch value := value.(type) {
	case string:
		return kind == String
	case bool:
		return kind == Bool
	case float64:
		return kind == Number || kind == Int && value == math.Trunc(value) && math.Abs(value) <= math.MaxInt32
	}
	return false
}
