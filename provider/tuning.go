package provider

import (
	"os"
	"reflect"
	"runtime/debug"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/mitchellh/copystructure"
)

// tune spares the process about a fifth of the work of creating a job. It must run before the first request.
func tune() {
	// Each plan copies the resource's schema, because ForceNew edits it. No resource here forces a
	// replacement by an attribute within a block, so the copies can share their blocks.
	copystructure.ShallowCopiers[reflect.TypeFor[*schema.Resource]()] = struct{}{}

	// The heap is small and the bridge makes much garbage, so Go's default collects all the time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
}
