package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/drivers"
)

// taskFields are what people put in a config that belongs beside it.
var taskFields = []string{"artifact", "constraint", "env", "kill_timeout", "logs", "meta", "resources", "service", "template", "user", "volume_mount"}

func unknownKeys(t task) []mistake {
	var found []mistake
	for _, b := range t.blocks() {
		for _, name := range b.names() {
			key, exists := drivers.FindKey(b.keys, name)
			switch {
			case !exists:
				found = append(found, mistake{b.placeOf(name), t.explainUnknownKey(b, name)})
			case key.Since != "" && t.runsOnlyOn(func(node *api.NodeListStub) bool { return isOlder(node.Version, key.Since) }):
				found = append(found, mistake{b.placeOf(name), fmt.Sprintf(
					"this key came with Nomad %s, and every node that could run the task is older. Remove it, or upgrade them.", key.Since)})
			}
		}
	}
	return found
}

func (t task) explainUnknownKey(b block, name string) string {
	cause := fmt.Sprintf("the %s driver has no such key", t.Driver)
	if b.name == "config" && slices.Contains(taskFields, name) {
		return fmt.Sprintf("%s. Move %s out of config, into the task.", cause, name)
	}
	// A key that is there beside the one it resembles is no misspelling of it.
	meant := b.meantBy(name)
	if meant != "" && b.values[meant] == nil && nearest(name, []string{meant}) != "" {
		return cause + ". " + didYouMean(meant)
	}
	unless := "unless a Nomad newer than " + drivers.KnownUpTo + " has added it"
	if t.table.Plugin {
		unless = "unless a newer version of its plugin has added it"
	}
	wayOut := "Remove it, or skip this rule if the nodes know it."
	if meant != "" {
		wayOut = fmt.Sprintf("The nearest is %q. %s", meant, wayOut)
	}
	return fmt.Sprintf("%s, %s. %s", cause, unless, wayOut)
}

// meantBy returns the key that is spelt almost like a name, or else one that has the name as a part.
func (b block) meantBy(name string) string {
	var names []string
	for _, key := range b.keys {
		names = append(names, key.Name)
	}
	if meant := nearest(name, names); meant != "" {
		return meant
	}
	for _, key := range names {
		if slices.Contains(strings.Split(key, "_"), name) || slices.Contains(strings.Split(name, "_"), key) {
			return key
		}
	}
	return ""
}

func isOlder(running, series string) bool {
	parsed, err := version.NewVersion(running)
	return err == nil && parsed.Core().LessThan(version.Must(version.NewVersion(series)))
}

// neededByDocker has, by block, the keys that the driver's schema leaves optional and no container starts without.
var neededByDocker = map[string]string{"devices": "host_path", "mount": "target", "mounts": "target"}

func missingKeys(t task) []mistake {
	var found []mistake
	for _, b := range t.blocks() {
		for _, key := range b.keys {
			isNeeded := key.Required || t.Driver == "docker" && neededByDocker[b.name] == key.Name
			if isNeeded && b.lacks(key.Name) {
				found = append(found, mistake{b.placeOf(key.Name), fmt.Sprintf("the %s driver needs this key. Give it a value.", t.Driver)})
			}
		}
		if t.Driver == "java" && b.lacks("jar_path") && b.lacks("class") {
			found = append(found, mistake{b.place, "the java driver needs to know what to run. Set jar_path or class."})
		}
	}
	return found
}

// lacks is false for a key that is only misspelt, which is one mistake and has a finding already.
func (b block) lacks(name string) bool {
	return isUnset(b.values[name]) && !slices.ContainsFunc(b.names(), func(given string) bool {
		_, exists := drivers.FindKey(b.keys, given)
		return !exists && nearest(given, []string{name}) != ""
	})
}
