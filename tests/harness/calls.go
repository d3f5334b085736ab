package harness

import (
	"fmt"
	"strings"
)

// Calls returns a program that makes function calls, each written like "getNode {nodeId: x}", and
// has their results as outputs of the same names.
func Calls(calls map[string]string) string {
	variables, outputs := "variables:\n", "outputs:\n"
	for name, call := range calls {
		function, arguments, _ := strings.Cut(call, " ")
		variables += fmt.Sprintf("  %s: {fn::invoke: {function: 'nomad:%s', arguments: %s}}\n", name, function, arguments)
		outputs += fmt.Sprintf("  %[1]s: ${%[1]s}\n", name)
	}
	return variables + outputs
}
