package render

import (
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// functions returns all that templates may call.
func (r *renderer) functions() template.FuncMap {
	all := sprig.TxtFuncMap()
	r.warnOfUnsteady(all)
	maps.Copy(all, spewFunctions())
	maps.Copy(all, template.FuncMap{
		"keys": sortedKeys, "values": valuesByKey, "toStringList": toStringList,
		"tpl": r.tpl, enterFunction: r.enter, leaveFunction: r.leave,

		"env":           r.getenv,
		"expandenv":     func(text string) string { return os.Expand(text, r.getenv) },
		"getHostByName": r.hostAddress,
		"fileContents":  func(name string) (string, error) { return r.files.read(r.files.absolute(name)) },
		"packPath":      func() string { return r.files.root },
	})
	for name, function := range r.scopeFunctions() {
		if all[name] = function; r.request.Syntax == V1 {
			all[name] = refuse("it belongs to the v2 syntax. Leave `syntax` unset for this pack")
		}
	}
	for name, ours := range map[string]string{
		"nomadRegions": "getRegions", "nomadNamespaces": "getNamespaces", "nomadNamespace": "getNamespace",
		"nomadVariables": "getVariables", "nomadVariable": "getVariable",
	} {
		all[name] = refuse("a pack cannot read the cluster. Call `" + ours + "` in the program, and give its result to the pack in `vars`")
	}
	return all
}

func refuse(reason string) func(...any) (string, error) {
	return func(...any) (string, error) { return "", packFault(reason) }
}

func sortedKeys(mappings ...map[string]any) []string {
	keys := []string{}
	for _, mapping := range mappings {
		keys = slices.AppendSeq(keys, maps.Keys(mapping))
	}
	slices.Sort(keys)
	return keys
}

func valuesByKey(mapping map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(mapping) {
		values = append(values, mapping[key])
	}
	return values
}

func toStringList(value any) string {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = fmt.Sprintf("%q", item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func (r *renderer) getenv(name string) string {
	value, allowed := r.request.Env[name]
	switch {
	case allowed:
	case r.sawSecret: // The name may be a part of the secret, as with expandenv on a password that has a $.
		r.result.warn("%s reads the environment, and gets nothing. List the variable in `allowEnv` to let it.", r.running)
	default:
		r.result.warn("%s reads the environment variable %q, and gets nothing. List it in `allowEnv` to let it.", r.running, name)
	}
	return value
}

func (r *renderer) hostAddress(name string) (string, error) {
	if !r.request.AllowDNS {
		r.result.warn("%s calls getHostByName, and gets nothing. Set `allowDns` to let it.", r.running)
		return "", nil
	}
	addresses, err := net.LookupHost(name)
	if err != nil {
		return "", err
	}
	return slices.Min(addresses), nil
}
