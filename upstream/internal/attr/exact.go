package attr

import "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

// Exact is the output that repeats, as text, an integer output which can be over 32 bits. Java and
// C# give Pulumi's integers no more, and no language gets over 53. It takes the other's Pulumi name.
func Exact(integer string) *schema.Schema {
	return String("`"+integer+"` in decimal digits. Read this in Java and C#, where `"+integer+"` holds 2,147,483,647 at most.", Computed)
}
