package jobspec

import (
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"gopkg.in/yaml.v3"
)

// growth tells at most how many bytes a function adds to its arguments, for those that can
// multiply them. The meter would see such a result too late.
var growth = map[string]func(args []cty.Value) float64{
	"format":     formatGrowth,
	"formatlist": formatListGrowth,
	"indent": func(args []cty.Value) float64 {
		if !args[0].IsKnown() {
			return 0
		}
		spaces, _ := args[0].AsBigFloat().Float64()
		return spaces * float64(1+strings.Count(textOf(args[1]), "\n"))
	},
	"join": func(args []cty.Value) float64 {
		items := 0
		for _, list := range args[1:] {
			items += lengthOf(list)
		}
		return float64(items) * float64(len(textOf(args[0])))
	},
	"replace": func(args []cty.Value) float64 {
		return float64(strings.Count(textOf(args[0]), textOf(args[1]))) * float64(len(textOf(args[2])))
	},
	"regex_replace": regexReplaceGrowth,
	"setproduct": func(args []cty.Value) float64 {
		size := float64(bytesPerValue * len(args))
		for _, set := range args {
			size *= float64(lengthOf(set))
		}
		return size
	},
	"yamldecode": yamlGrowth,
}

// formatVerb captures a verb's width and precision.
var formatVerb = regexp.MustCompile(`%%|%[-+# 0]*(\d*)\.?(\d*)`)

func formatGrowth(args []cty.Value) float64 {
	size := 0.0
	for _, verb := range formatVerb.FindAllStringSubmatch(textOf(args[0]), -1) {
		width, _ := strconv.ParseFloat(verb[1], 64)
		precision, _ := strconv.ParseFloat(verb[2], 64)
		size += width + precision
	}
	// A verb with an index, such as %[1]s, may repeat an argument.
	largest := 0
	for _, arg := range args[1:] {
		m := newMeter()
		m.hold(arg)
		largest = max(largest, maxValues-m.room)
	}
	return size + float64(strings.Count(textOf(args[0]), "["))*float64(largest)
}

func formatListGrowth(args []cty.Value) float64 {
	rows, sample, repeated := 1, make([]cty.Value, len(args)), 0
	for i, arg := range args {
		rows = max(rows, lengthOf(arg))
		sample[i] = cty.StringVal(textOf(arg))
		repeated += len(textOf(arg))
	}
	// The items of a list come once in all, and everything else in each row.
	return float64(rows)*(formatGrowth(sample)+float64(repeated)) + formatGrowth(args)
}

func regexReplaceGrowth(args []cty.Value) float64 {
	pattern, err := regexp.Compile(textOf(args[1]))
	if err != nil {
		return 0 // the function reports it
	}
	replacement, size := textOf(args[2]), 0.0
	groups := strings.Count(replacement, "$")
	pattern.ReplaceAllStringFunc(textOf(args[0]), func(match string) string {
		size += float64(len(replacement)) + float64(groups)*float64(len(match))
		return ""
	})
	return size
}

// yamlGrowth counts what an alias stands for each time that it is used.
func yamlGrowth(args []cty.Value) float64 {
	var root yaml.Node
	if yaml.Unmarshal([]byte(textOf(args[0])), &root) != nil {
		return 0 // the function reports it
	}
	sizes := map[*yaml.Node]float64{}
	var measure func(*yaml.Node) float64
	measure = func(node *yaml.Node) float64 {
		size := float64(bytesPerValue+len(node.Value)) + sizes[node.Alias]
		for _, child := range node.Content {
			size += measure(child)
		}
		if node.Anchor != "" {
			sizes[node] = size
		}
		return size
	}
	return measure(&root)
}

// functions returns the pure functions, of which none makes a result that the meter has no room for.
func (m *meter) functions() map[string]function.Function {
	all := maps.Clone(pureFunctions)
	for name, grows := range growth {
		inner := all[name]
		all[name] = function.New(&function.Spec{
			Params:   inner.Params(),
			VarParam: inner.VarParam(),
			// Working out the type can be as costly as the call.
			Type: func(args []cty.Value) (cty.Type, error) {
				if !m.fits(grows(args)) {
					return cty.NilType, overLimit{}
				}
				return inner.ReturnTypeForValues(args)
			},
			Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return inner.Call(args) },
		})
	}
	return all
}
