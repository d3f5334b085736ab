package facts

import (
	"regexp"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

// listedVariables is how many of a namespace's variables are listed. Any other costs a request of its own.
const listedVariables = "1000"

// possiblePath matches more than the paths that Nomad allows, and nothing that a URL would change.
var possiblePath = regexp.MustCompile(`^[\w~-]+(/+[\w~-]+)*$`)

// LacksVariable needs the capability read on the path. A list saves a request for each variable that exists, but
// leaves out what the token may not see, so only a read shows that one does not.
func (c Cluster) LacksVariable(namespace, path string) bool {
	if !possiblePath.MatchString(path) {
		return true
	}
	if c.variablesIn(namespace)[path] || c.expectsVariable(namespace, path) {
		return false
	}
	return remember(c, "no variable", namespace+"/"+path, func() (bool, error) {
		err := c.get(client.Path("/v1/var", strings.Split(path, "/")...), nil, client.Namespace(namespace))
		return client.IsNotFound(err), nil
	})
}

func (c Cluster) variablesIn(namespace string) map[string]bool {
	return remember(c, "variables", namespace, func() (map[string]bool, error) {
		var listed []struct{ Path string }
		err := c.get("/v1/vars", &listed, client.Namespace(namespace), client.Param("per_page", listedVariables))
		paths := map[string]bool{}
		for _, variable := range listed {
			paths[variable.Path] = true
		}
		return paths, err
	})
}
