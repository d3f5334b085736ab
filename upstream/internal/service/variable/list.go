package variable

import (
	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/reserved"
)

func listVariables() crud.Lister {
	return crud.ListAt("/v1/vars", func(variable api.VariableMetadata) crud.Listed {
		listed := crud.InNamespace(variable.Path, variable.Namespace)
		if variable.Lock != nil {
			listed.Unfit = "used as a lock"
		} else if reserved.Is(variable.Path) {
			listed.Unfit = "the provider's own record"
		}
		return listed
	})
}
