package document

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
)

// Comparison is how a stored job differs from a parsed one.
type Comparison struct {
	// Changes are what registering the parsed job is sure to change.
	Changes []Change
	// Extras may be the server's own doing: implied constraints, Connect's sidecars, default identities,
	// and retired fields that it drops.
	Extras []Change
}

// Compare compares a parsed job, after defaults, with a stored one.
func Compare(parsed, stored Object) Comparison {
	want, live := withoutBookkeeping(WithDefaults(parsed)), withoutBookkeeping(stored)
	inRegion(want, live.Text("Region"))
	withRegionInNames(want, live.Text("Region"))
	want.Remove("Region")
	live.Remove("Region")
	if want.Text("Type") == api.JobTypeSystem && parsed.Get("Update") == nil {
		withoutSystemUpdate(want, live, parsed)
	}
	withGatewayAddresses(want, live)
	withSidecarIdentities(want)
	withSidecarIdentities(live)
	align(reflect.TypeFor[api.Job](), map[string]any(want), map[string]any(live))
	var c Comparison
	for _, change := range Changes(live, want) {
		if isExtra(change, parsed) {
			c.Extras = append(c.Extras, change)
		} else {
			c.Changes = append(c.Changes, change)
		}
	}
	return c
}

// withoutSystemUpdate covers Nomad before 1.11, which gives a system job no update block by default.
func withoutSystemUpdate(want, live, parsed Object) {
	if stagger, _ := live.Child("Update").Number("Stagger"); stagger != 0 {
		return
	}
	want.Set("Update", nil)
	for name, group := range want.Named("TaskGroups") {
		if parsed.Named("TaskGroups")[name].Get("Update") == nil {
			group.Set("Update", nil)
		}
	}
}

// withGatewayAddresses takes over the addresses that a server chooses for a Connect gateway that names none.
func withGatewayAddresses(want, live Object) {
	const addresses, noDefault = "EnvoyGatewayBindAddresses", "EnvoyGatewayNoDefaultBind"
	proxyOf := func(service Object) Object { return service.Child("Connect").Child("Gateway").Child("Proxy") }
	liveGroups := live.Named("TaskGroups")
	for name, group := range want.Named("TaskGroups") {
		liveServices := liveGroups[name].Named("Services")
		for name, service := range group.Named("Services") {
			own, chosen := proxyOf(service), proxyOf(liveServices[name])
			if own[noDefault] == false && len(own.Child(addresses)) == 0 && chosen[noDefault] == true && len(chosen.Child(addresses)) > 0 {
				own[addresses], own[noDefault] = clone(chosen[addresses]), true
			}
		}
	}
}

// zeroIsAValue lists the numbers that a server tells from unset when they are zero.
var zeroIsAValue = []string{"Uid", "Gid", "ShutdownDelay"}

// align takes from both values what cannot make a difference. t is their type in nomad/api, if any.
func align(t reflect.Type, want, live any) {
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	wantFields, _ := want.(map[string]any)
	liveFields, _ := live.(map[string]any)
	switch {
	case t != nil && t.Kind() == reflect.Interface:
	case t != nil && t.Kind() == reflect.Map:
		for key, entry := range wantFields {
			align(t.Elem(), entry, liveFields[key])
		}
	case wantFields != nil || liveFields != nil:
		alignFields(t, wantFields, liveFields)
	default:
		alignItems(t, want, live)
	}
}

func alignFields(t reflect.Type, want, live map[string]any) {
	// The server spells a few names in another case, such as a link's Url.
	for key := range want {
		if spelling := Object(live).key(key); spelling != key {
			live[key] = live[spelling]
			delete(live, spelling)
		}
	}
	for _, key := range union(want, live) {
		var field reflect.StructField
		if t != nil && t.Kind() == reflect.Struct {
			field, _ = t.FieldByName(key)
		}
		// A field that nomad/api lacks counts only if both the parser and the server know it.
		_, parserKnows := want[key]
		_, serverKnows := live[key]
		foreign := field.Type == nil && (want != nil && !parserKnows || live != nil && !serverKnows)
		align(field.Type, want[key], live[key])
		if foreign || isUnset(key, want[key]) && isUnset(key, live[key]) && !isOnOneSide(key, want, live) {
			delete(want, key)
			delete(live, key)
		}
	}
}

// meansSomethingEmpty lists the blocks that a server keeps when they are empty, and never adds by itself.
var meansSomethingEmpty = []string{
	"Connect", "DispatchPayload", "Gateway", "Ingress", "Mesh", "ParameterizedJob", "SidecarService", "Terminating", "TransparentProxy", "UI",
}

// isOnOneSide tells whether only one of the jobs has a block, be it an empty one.
func isOnOneSide(key string, want, live map[string]any) bool {
	wantBlock, _ := want[key].(map[string]any)
	liveBlock, _ := live[key].(map[string]any)
	return (wantBlock == nil) != (liveBlock == nil) && slices.Contains(meansSomethingEmpty, key)
}

func isUnset(key string, value any) bool {
	switch v := value.(type) {
	case map[string]any:
		return len(v) == 0
	case []any:
		return len(v) == 0
	case json.Number:
		return v == "0" && !slices.Contains(zeroIsAValue, key)
	}
	return value == nil || value == "" || value == false
}

func alignItems(t reflect.Type, want, live any) {
	var element reflect.Type
	if t != nil && t.Kind() == reflect.Slice {
		element = t.Elem()
	}
	wantItems, _ := want.([]any)
	liveItems, _ := live.([]any)
	byName := slices.Contains([]reflect.Type{reflect.TypeFor[*api.TaskGroup](), reflect.TypeFor[*api.Task](), reflect.TypeFor[*api.Template]()}, element)
	paired := map[int]bool{}
	for i, item := range wantItems {
		at := i
		// In a list that has grown or shrunk, positions say nothing.
		if byName || len(wantItems) != len(liveItems) {
			at = slices.IndexFunc(liveItems, func(other any) bool { return label(other) == label(item) })
		}
		if at >= 0 && !paired[at] {
			align(element, item, liveItems[at])
			paired[at] = true
		} else {
			align(element, item, nil)
		}
	}
	for i, item := range liveItems {
		if !paired[i] {
			align(element, nil, item)
		}
	}
}

// label returns what tells a block from the others of its list.
func label(block any) string {
	fields, _ := block.(map[string]any)
	for _, name := range []string{"Name", "Label", "LTarget", "Attribute", "DestPath", "Path"} {
		if text, _ := fields[name].(string); text != "" {
			return text
		}
	}
	return ""
}

// impliedAttributes start the attributes in the constraints that a server derives from a job's needs.
var impliedAttributes = []string{"${attr.consul.", "${attr.vault.", "${attr.nomad.", "${attr.plugins.", "${attr.os.signals", "${attr.kernel.name}"}

// retired are the fields that some servers still parse, and then drop.
var retired = []any{
	"Advertise", "ConsulNamespace", "Device", "DiskMB", "MaxClientDisconnect", "Policies", "PreventRescheduleOnLost",
	"StopAfterClientDisconnect",
}

func isExtra(c Change, parsed Object) bool {
	if len(c.Path) == 0 {
		task, _ := c.Before.(map[string]any)
		return Object(task).Text("Kind") != ""
	}
	field := c.Path[len(c.Path)-1]
	if c.IsServerSetting() {
		return isUnset("", parsed.Get(field.(string)))
	}
	if slices.Contains(retired, field) && isUnset("", c.Before) {
		return true
	}
	if !isUnset("", c.After) {
		return false
	}
	blocks, _ := c.Before.([]any)
	allStartWith := func(prefixes ...string) bool {
		return !slices.ContainsFunc(blocks, func(block any) bool {
			return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(label(block), prefix) })
		})
	}
	switch field {
	case "Constraints":
		return allStartWith(impliedAttributes...)
	case "DynamicPorts":
		return allStartWith(append(sidecarPorts(parsed.Named("TaskGroups")[c.Group]), "connect-", "svc_")...)
	case "Identities":
		return allStartWith("consul", "vault")
	case "PortLabel":
		if port, _ := c.Before.(string); strings.HasPrefix(port, "svc_") {
			return true
		}
	}
	within := func(name any) bool { return slices.Contains(c.Path, name) }
	return c.Path[0] == "Consul" || within("Services") && (within("Expose") || within("Identity") || field == "EnvoyDNSDiscoveryType")
}

// IsServerSetting tells whether a change is to a field whose default each cluster can set for itself.
func (c Change) IsServerSetting() bool {
	return c.Group == "" && len(c.Path) == 1 && (c.Path[0] == "Priority" || c.Path[0] == "NodePool")
}

// Real returns the changes, with the extras that a plan shows to go. A plan misses some fields, so it
// can only add to what is known. With no plan, a server's own settings are not assumed.
func (c Comparison) Real(plan *api.JobDiff) []Change {
	changes, going := slices.Clone(c.Changes), touchedValues(plan)
	isGoing := func(value any) bool {
		if name := label(value); name != "" {
			return going[name]
		}
		return going[fmt.Sprint(value)] || slices.ContainsFunc(appendStrings(nil, value), func(text string) bool { return going[text] })
	}
	for _, extra := range c.Extras {
		if blocks, _ := extra.Before.([]any); HoldsBlocks(blocks) {
			extra.Before = slices.DeleteFunc(slices.Clone(blocks), func(block any) bool { return !isGoing(block) })
			if len(extra.Before.([]any)) > 0 {
				changes = append(changes, extra)
			}
		} else if isGoing(extra.Before) || isGoing(extra.After) || plan == nil && extra.IsServerSetting() {
			changes = append(changes, extra)
		}
	}
	return changes
}

// touchedValues returns the values that a plan adds, changes or removes, and the names of the tasks that it removes.
func touchedValues(plan *api.JobDiff) map[string]bool {
	values := map[string]bool{}
	var collect func([]*api.FieldDiff, []*api.ObjectDiff)
	collect = func(fields []*api.FieldDiff, objects []*api.ObjectDiff) {
		for _, field := range fields {
			if field.Type != "None" {
				values[cmp.Or(field.Old, field.New)] = true
			}
		}
		for _, object := range objects {
			collect(object.Fields, object.Objects)
		}
	}
	if plan == nil {
		return values
	}
	collect(plan.Fields, plan.Objects)
	for _, group := range plan.TaskGroups {
		collect(group.Fields, group.Objects)
		for _, task := range group.Tasks {
			collect(task.Fields, task.Objects)
			values[task.Name] = values[task.Name] || task.Type == "Deleted"
		}
	}
	return values
}
