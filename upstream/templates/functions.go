package templates

import (
	"maps"
	"slices"
	"sync"

	"github.com/Masterminds/sprig/v3"
)

// SprigPrefix starts the names under which a client offers sprig's functions.
const SprigPrefix = "sprig_"

// These are the functions of consul-template 0.42, which Nomad embeds, and of Go itself.
var (
	keyFunctions = []string{
		"key", "keyExists", "keyOrDefault", "ls", "safeLs", "safeTree", "tree",
	}
	catalogFunctions = []string{
		"caLeaf", "caRoots", "connect", "datacenters", "exportedServices", "importedServices", "node", "nodes",
		"partitions", "peerings", "service", "services",
	}
	vaultFunctions = []string{
		"pkiCert", "secret", "secrets",
	}
	nomadFunctions = []string{
		"nomadService", "nomadServices", "nomadVar", "nomadVarExists", "nomadVarList", "nomadVarListSafe",
	}
	helperFunctions = []string{
		"add", "base64Decode", "base64Encode", "base64URLDecode", "base64URLEncode", "byKey", "byMeta", "byPort",
		"byTag", "contains", "containsAll", "containsAny", "containsNone", "containsNotAll", "divide", "env",
		"envOrDefault", "executeTemplate", "explode", "explodeMap", "file", "hmacSHA256Hex", "in", "indent", "join",
		"loop", "maximum", "md5sum", "mergeMap", "mergeMapWithOverride", "minimum", "modulo", "multiply", "mustEnv",
		"parseBool", "parseFloat", "parseInt", "parseJSON", "parseUint", "parseYAML", "plugin", "regexMatch",
		"regexReplaceAll", "replaceAll", "scratch", "sha256Hex", "sockaddr", "spew_dump", "spew_printf", "spew_sdump",
		"spew_sprintf", "split", "splitToMap", "subtract", "timestamp", "toJSON", "toJSONPretty", "toLower", "toTOML",
		"toTitle", "toUnescapedJSON", "toUnescapedJSONPretty", "toUpper", "toYAML", "trim", "trimPrefix", "trimSpace",
		"trimSuffix", "writeToFile",
	}
	goFunctions = []string{
		"and", "call", "eq", "ge", "gt", "html", "index", "js", "le", "len", "lt", "ne", "not", "or", "print",
		"printf", "println", "slice", "urlquery",
	}
)

var functions = sync.OnceValue(func() map[string]bool {
	all := map[string]bool{}
	for _, name := range slices.Concat(keyFunctions, catalogFunctions, vaultFunctions, nomadFunctions, helperFunctions, goFunctions) {
		all[name] = true
	}
	for name := range sprig.HermeticTxtFuncMap() {
		all[SprigPrefix+name] = true
	}
	return all
})

// IsFunction tells whether a client knows a function of that name.
func IsFunction(name string) bool { return functions()[name] }

// Functions returns the names of all functions, sorted.
func Functions() []string { return slices.Sorted(maps.Keys(functions())) }
