// Command pulumi-resource-nomad is the Pulumi plugin.
package main

import (
	_ "embed"

	"github.com/puluminomad/pulumi-nomad/provider"
	"github.com/puluminomad/pulumi-nomad/provider/version"
)

//go:embed schema.json
var schema []byte

func main() {
	provider.Serve(version.Version, schema)
}
