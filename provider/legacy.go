package provider

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
)

// pulumi-nomad has two irregular tokens. They stay, beside the regular ones. The bridge gives each
// Terraform name one token, so each needs a second name.
const (
	quota           = "nomad_quota_specification"
	legacyQuota     = quota + tfbridge.RenamedEntitySuffix
	scheduler       = "nomad_scheduler_config"
	legacyScheduler = scheduler + tfbridge.RenamedEntitySuffix
)

func withLegacyNames(terraform *schema.Provider) *schema.Provider {
	noted := func(original *schema.Resource, note string) *schema.Resource {
		second := *original
		second.Description += " " + note
		return &second
	}
	terraform.ResourcesMap[legacyQuota] = noted(terraform.ResourcesMap[quota],
		"This is pulumi-nomad's name for `QuotaSpecification`; moving to that replaces nothing.")
	terraform.DataSourcesMap[legacyScheduler] = noted(terraform.DataSourcesMap[scheduler],
		"This is pulumi-nomad's name for `getSchedulerConfig`.")
	return terraform
}

func mapLegacyNames(mapping *tfbridge.ProviderInfo) {
	misspelt := tfbridge.MakeResource(packageName, module, "QuoteSpecification")
	mapping.Resources[legacyQuota] = &tfbridge.ResourceInfo{Tok: misspelt}
	mapping.Resources[quota] = &tfbridge.ResourceInfo{Aliases: []tfbridge.AliasInfo{{Type: new(misspelt.String())}}}
	mapping.DataSources[legacyScheduler] = &tfbridge.DataSourceInfo{
		Tok: tfbridge.MakeDataSource(packageName, module, "getSchedulerPolicy"),
	}
}
