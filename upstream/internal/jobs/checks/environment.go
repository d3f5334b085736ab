package checks

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
)

const metaPrefix = "NOMAD_META_"

// runtimeVariables are those that a client can give any task.
var runtimeVariables = []string{
	"NOMAD_ALLOC_DIR", "NOMAD_ALLOC_ID", "NOMAD_ALLOC_INDEX", "NOMAD_ALLOC_NAME", "NOMAD_CPU_CORES", "NOMAD_CPU_LIMIT", "NOMAD_DC",
	"NOMAD_GROUP_NAME", "NOMAD_JOB_ID", "NOMAD_JOB_NAME", "NOMAD_JOB_PARENT_ID", "NOMAD_MEMORY_LIMIT", "NOMAD_MEMORY_MAX_LIMIT",
	"NOMAD_NAMESPACE", "NOMAD_PARENT_CGROUP", "NOMAD_REGION", "NOMAD_SECRETS_DIR", "NOMAD_SHORT_ALLOC_ID", "NOMAD_TASK_DIR",
	"NOMAD_TASK_NAME", "node.class", "node.datacenter", "node.pool", "node.region", "node.unique.id", "node.unique.name",
}

// A port's label follows each of these. The client cleans the names that start with the first four.
var (
	cleanedPortPrefixes = []string{"NOMAD_ADDR_", "NOMAD_HOST_PORT_", "NOMAD_IP_", "NOMAD_PORT_"}
	otherPortPrefixes   = []string{
		"NOMAD_ALLOC_ADDR_", "NOMAD_ALLOC_INTERFACE_", "NOMAD_ALLOC_IP_", "NOMAD_ALLOC_PORT_", "NOMAD_HOST_ADDR_", "NOMAD_HOST_IP_",
		"NOMAD_IPv4_", "NOMAD_IPv6_",
	}
)

func portPrefixes() []string { return slices.Concat(cleanedPortPrefixes, otherPortPrefixes) }

func portPrefixOf(name string) string {
	for _, prefix := range portPrefixes() {
		if strings.HasPrefix(name, prefix) {
			return prefix
		}
	}
	return ""
}

// environment holds the names that a client may resolve in a task's config. It errs towards too many.
type environment struct {
	names map[string]bool
	// prefixes start further names, which only the node knows. An empty one stands for any name.
	prefixes []string
	// inherited says that the task gets the agent's own environment too.
	inherited bool
}

func (e environment) mayHave(name string) bool {
	if e.names[name] || slices.ContainsFunc(e.prefixes, func(prefix string) bool { return strings.HasPrefix(name+".", prefix) }) {
		return true
	}
	// An agent can have any variable, but not those that stand for a part of a job or a node.
	if e.inherited && portPrefixOf(name) == "" && !strings.HasPrefix(name, metaPrefix) && !strings.HasPrefix(name, "node.") {
		return true
	}
	// The client nests names at their dots, so what comes before a dot is an object.
	for known := range e.names {
		if strings.HasPrefix(known, name+".") {
			return true
		}
	}
	return false
}

func (t task) environment() environment {
	e := environment{
		names:     map[string]bool{"env": true},
		prefixes:  []string{"attr.", "meta.", "node.attr.", "node.meta.", "secret.", "CONSUL_"},
		inherited: slices.Contains([]string{"exec", "raw_exec", "java", "qemu"}, t.Driver),
	}
	e.add(runtimeVariables...)
	e.add(slices.Collect(maps.Keys(t.Env))...)
	e.addMeta(t)
	e.addPorts(t.group)
	e.addTokens(t)
	for _, template := range t.templates {
		if names, known := template.variableNames(); known {
			e.add(names...)
		} else {
			e.prefixes = append(e.prefixes, "")
		}
	}
	// A device's plugin sets variables, and so does Nomad for the tasks of Connect and CSI.
	if len(value(t.Resources).Devices) > 0 || t.Kind != "" || t.CSIPluginConfig != nil {
		e.prefixes = append(e.prefixes, "")
	}
	return e
}

var notInVariableNames = regexp.MustCompile(`[^\w.]`)

func (e *environment) add(names ...string) {
	for _, name := range names {
		if strings.HasPrefix(name, metaPrefix) || slices.Contains(cleanedPortPrefixes, portPrefixOf(name)) {
			name = notInVariableNames.ReplaceAllStringFunc(name, func(other string) string { return strings.Repeat("_", len(other)) })
		}
		e.names[name] = true
	}
}

func (e *environment) addMeta(t task) {
	dispatch := value(t.group.job.ParameterizedJob)
	keys := slices.Concat(dispatch.MetaRequired, dispatch.MetaOptional)
	for _, meta := range []map[string]string{t.group.job.Meta, t.group.Meta, t.Meta} {
		keys = slices.AppendSeq(keys, maps.Keys(meta))
	}
	for _, region := range present(value(t.group.job.Multiregion).Regions) {
		keys = slices.AppendSeq(keys, maps.Keys(region.Meta))
	}
	for _, key := range keys {
		e.add(metaPrefix+key, metaPrefix+strings.ToUpper(key))
		if strings.Contains(key, "${") {
			e.prefixes = append(e.prefixes, metaPrefix)
		}
	}
}

func (e *environment) addPorts(g group) {
	labels := g.portLabels()
	for _, other := range present(g.Tasks) {
		for _, label := range labelsOf(value(other.Resources).Networks) {
			labels = append(labels, other.Name+"_"+label)
		}
	}
	for _, prefix := range portPrefixes() {
		for _, label := range labels {
			e.add(prefix + label)
		}
		if g.usesConnect() {
			e.prefixes = append(e.prefixes, prefix+"connect", prefix+"svc_", "NOMAD_UPSTREAM_")
		}
	}
}

func (e *environment) addTokens(t task) {
	if t.Vault != nil {
		e.add("VAULT_TOKEN", "VAULT_NAMESPACE")
	}
	if hasIdentity(t.Task) {
		e.add("NOMAD_UNIX_ADDR")
		e.prefixes = append(e.prefixes, "NOMAD_TOKEN")
	}
}

// hasIdentity tells whether a task is handed a token, with which it can call Nomad itself.
func hasIdentity(t *api.Task) bool {
	identities := present(append([]*api.WorkloadIdentity{t.Identity}, t.Identities...))
	return slices.ContainsFunc(identities, func(identity *api.WorkloadIdentity) bool { return identity.Env || identity.File })
}
