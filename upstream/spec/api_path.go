package spec

import "slices"

// APIPath translates a path of property names, keys and list indexes in a spec into the same place in
// the API's JSON. Where the two differ in shape, it gives the field that holds the place. It returns
// false for a path that names nothing.
func APIPath(path []string) ([]string, bool) {
	var translated []string
	t := Type{Kind: Object, Block: Types().Job}
	for i, step := range path {
		switch t.Kind {
		case Object:
			f := t.Block.Field(step)
			if f == nil {
				return nil, false
			}
			if f.driver != "" {
				return configPath(translated, f.Block, path[i+1:])
			}
			if f.apiName == "" {
				return translated, len(translated) > 0
			}
			if translated, t = append(translated, f.apiName), f.Type; f.byLabel {
				return translated, true
			}
		case List, Map:
			translated, t = append(translated, step), *t.Element
		default:
			// A block within a free-form value is a list in the API.
			return slices.Concat(translated, path[i:i+1]), true
		}
	}
	return translated, true
}

// configPath translates a path within a typed driver as one within config would be.
func configPath(task []string, driver *Block, path []string) ([]string, bool) {
	config := append(task, "Config")
	if len(path) == 0 {
		return config, true
	}
	f := driver.Field(path[0])
	if f == nil {
		return nil, false
	}
	return append(config, f.hclName), true
}
