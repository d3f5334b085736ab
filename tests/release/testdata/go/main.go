package main

import (
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/puluminomad/pulumi-nomad/sdk/v3/go/nomad"
)

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		_, err := nomad.NewJob(ctx, "job", &nomad.JobArgs{Jobspec: pulumi.String(os.Getenv("JOBSPEC")), Detach: pulumi.Bool(false)})
		return err
	})
}
