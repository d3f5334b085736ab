package main

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"
	"github.com/puluminomad/pulumi-nomad/sdk/v3/go/nomad"
)

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		name := pulumi.String(config.Require(ctx, "name"))
		namespace, err := nomad.NewNamespace(ctx, "namespace", &nomad.NamespaceArgs{
			Name:        name,
			Description: pulumi.String("made first"),
		})
		if err != nil {
			return err
		}
		byArgument := nomad.LookupNamespaceOutput(ctx, nomad.LookupNamespaceOutputArgs{Name: namespace.ID()})
		byOption := nomad.LookupNamespaceOutput(ctx, nomad.LookupNamespaceOutputArgs{Name: name},
			pulumi.DependsOn([]pulumi.Resource{namespace}))
		ctx.Export("byArgument", byArgument.Description())
		ctx.Export("byOption", byOption.Description())

		variable, err := nomad.LookupVariable(ctx, &nomad.LookupVariableArgs{Path: "sdk/secret"})
		if err != nil {
			return err
		}
		ctx.Export("plain", pulumi.String(variable.Items["key"]))
		return nil
	})
}
