package variable

import (
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// reservedPrefix starts the paths of the variables that the provider keeps for itself.
const reservedPrefix = "pulumi-nomad/"

func listVariables() crud.Lister {
	return crud.ListAt("/v1/vars", func(variable api.VariableMetadata) crud.Listed {
		listed := crud.InNamespace(variable.Path, variable.Namespace)
		if variable.Lock != nil {
			listed.Unfit = "used as a lock"
		} else if strings.HasPrefix(variable.Path, reservedPrefix) {
			listed.Unfit = "the provider's own record"
		}
		return listed
	})
}
