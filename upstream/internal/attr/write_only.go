package attr

import "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

// WriteOnly returns the write-only twin "<name>_wo" of a secret attribute, and its "<name>_wo_version".
// parent is the path of the block that holds them, such as "config.0.", or "" for none. what starts
// the description.
func WriteOnly(parent, name, what string, options ...Option) Schema {
	value, version := name+"_wo", name+"_wo_version"
	return Schema{
		value: String(what+", in a write-only form that is no output. A change makes no diff until its version changes too. "+
			"Pulumi still stores it, as a secret input.",
			append(options, Sensitive, ConflictsWith(parent+name), RequiredWith(parent+version),
				func(s *schema.Schema) { s.WriteOnly = true })...),
		// Terraform's SDK does not tell 0 from unset.
		version: Int("A number from 1 up, to change whenever the write-only value beside it is to be written again.",
			AtLeast(1), RequiredWith(parent+value)),
	}
}
