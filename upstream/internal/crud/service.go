package crud

import "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

// Service is what one package under service/ adds to the provider, by Terraform name.
type Service struct {
	Resources   map[string]*schema.Resource
	DataSources map[string]*schema.Resource
}
