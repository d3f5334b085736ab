package crud

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// Service is what one package under service/ adds to the provider, by Terraform name.
type Service struct {
	Resources   map[string]Definition
	DataSources map[string]*schema.Resource
}

// Definition is a Terraform resource, with what its host must know of it.
type Definition struct {
	*schema.Resource
	Traits host.Traits
	// List is nil for a resource whose objects cannot be listed.
	List Lister

	refresh stepFunc
}
