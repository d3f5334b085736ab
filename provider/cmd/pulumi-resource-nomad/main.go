// Command pulumi-resource-nomad is the Pulumi plugin.
package main

import (
	_ "embed"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/puluminomad/pulumi-nomad/provider"
	"github.com/puluminomad/pulumi-nomad/provider/adopt"
	"github.com/puluminomad/pulumi-nomad/provider/convert"
	"github.com/puluminomad/pulumi-nomad/provider/version"
)

//go:embed schema.json
var schema []byte

const help = `Usage: pulumi plugin run --kind resource nomad -- COMMAND [flags]

The Pulumi provider for HashiCorp Nomad. Pulumi starts it for a program; these commands are for people.

  adopt      write a project for what a cluster has, add to one, or list what no stack manages
  convert    print a job file, or a live job, as code
  version    print the plugin's version
  help       print this text, or with a command's name its flags
`

func main() {
	args := os.Args[1:]
	// `pulumi plugin run` sets this variable. Without it and without arguments, the plugin waits for an engine to attach.
	if len(args) == 0 && os.Getenv("PULUMI_RPC_TARGET") != "" {
		args = []string{"help"}
	}
	if len(args) == 0 || isForServer(args[0]) {
		provider.Serve(version.Version, schema)
		return
	}
	os.Exit(run(args[0], args[1:]))
}

func asksForHelp(argument string) bool {
	return slices.Contains([]string{"help", "-h", "--h", "-help", "--help"}, argument)
}

// isForServer recognises what the engine passes: flags, and its own address.
func isForServer(argument string) bool {
	return !asksForHelp(argument) && (strings.HasPrefix(argument, "-") || strings.Contains(argument, ":"))
}

// run returns the command's exit status.
func run(command string, args []string) int {
	switch {
	case command == adopt.Name:
		return adopt.Main(args, schema, version.Version, os.Stdout, os.Stderr)
	case command == convert.Name:
		return convert.Main(args, schema, os.Stdin, os.Stdout, os.Stderr)
	case command == "version" && !slices.ContainsFunc(args, asksForHelp):
		fmt.Println(version.Version)
		return 0
	case asksForHelp(command) && len(args) > 0 && !asksForHelp(args[0]):
		return run(args[0], []string{"-help"})
	case asksForHelp(command), command == "version":
		fmt.Print(help)
		return 0
	}
	fmt.Fprintf(os.Stderr, "error: there is no command %q\n\n%s", command, help)
	return 2
}
