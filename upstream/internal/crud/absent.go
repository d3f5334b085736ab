package crud

import "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

// KeepAbsent plans no change for those of the named computed attributes that the program leaves out.
// Terraform's SDK would plan one for each that an older state lacks.
func KeepAbsent(d *schema.ResourceDiff, names ...string) error {
	config := d.GetRawConfig()
	for _, name := range names {
		if d.Id() == "" || !config.IsNull() && !config.GetAttr(name).IsNull() {
			continue
		}
		if err := d.Clear(name); err != nil {
			return err
		}
	}
	return nil
}
