package main

import (
	"cmp"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"
	"github.com/puluminomad/pulumi-nomad/sdk/v3/go/nomad"
)

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		greeting := cmp.Or(config.Get(ctx, "greeting"), "Hello")

		server := nomad.JobSpecTaskArgs{
			Name:   pulumi.String("server"),
			Driver: pulumi.String("raw_exec"),
			Config: pulumi.ToMap(map[string]any{
				"command": "python3",
				"args":    []string{"-m", "http.server", "-d", "local", "-b", "${NOMAD_IP_http}", "${NOMAD_PORT_http}"},
			}),
			Templates: nomad.JobSpecTemplateArray{nomad.JobSpecTemplateArgs{
				Destination: pulumi.String("local/index.html"),
				Data:        pulumi.String(greeting + " from Go"),
			}},
		}

		service := nomad.JobSpecServiceArgs{
			Name:     pulumi.String("hello-go"),
			Provider: pulumi.String("nomad"),
			Port:     pulumi.String("http"),
			Checks: nomad.JobSpecCheckArray{nomad.JobSpecCheckArgs{
				Type:     pulumi.String("http"),
				Path:     pulumi.String("/"),
				Interval: pulumi.String("1s"),
				Timeout:  pulumi.String("1s"),
			}},
		}

		hello, err := nomad.NewJob(ctx, "hello", &nomad.JobArgs{
			Detach: pulumi.Bool(false), // Wait until the job is healthy.
			Spec: nomad.JobSpecArgs{
				Id:     pulumi.String("hello-go"),
				Update: nomad.JobSpecUpdateArgs{MinHealthyTime: pulumi.String("1s")},
				Groups: nomad.JobSpecGroupArray{nomad.JobSpecGroupArgs{
					Name: pulumi.String("web"),
					Networks: nomad.JobSpecNetworkArray{nomad.JobSpecNetworkArgs{
						Ports: nomad.JobSpecPortArray{nomad.JobSpecPortArgs{Name: pulumi.String("http")}},
					}},
					Services: nomad.JobSpecServiceArray{service},
					Tasks:    nomad.JobSpecTaskArray{server},
				}},
			},
		})
		if err != nil {
			return err
		}
		ctx.Export("deployment", hello.DeploymentStatus)
		return nil
	})
}
