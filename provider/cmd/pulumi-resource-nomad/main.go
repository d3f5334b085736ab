// Command pulumi-resource-nomad is the Pulumi plugin.
package main

import (
	_ "embed"
	"os"

	"github.com/puluminomad/pulumi-nomad/provider"
	"github.com/puluminomad/pulumi-nomad/provider/adopt"
	"github.com/puluminomad/pulumi-nomad/provider/convert"
	"github.com/puluminomad/pulumi-nomad/provider/version"
)

//go:embed schema.json
var schema []byte

func main() {
	if len(os.Args) > 1 && os.Args[1] == convert.Name {
		os.Exit(convert.Main(os.Args[2:], schema, os.Stdin, os.Stdout, os.Stderr))
	}
	if len(os.Args) > 1 && os.Args[1] == adopt.Name {
		os.Exit(adopt.Main(os.Args[2:], schema, version.Version, os.Stdout, os.Stderr))
	}
	provider.Serve(version.Version, schema)
}
