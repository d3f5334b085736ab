module first-job-go

go 1.25.8

require (
	github.com/pulumi/pulumi/sdk/v3 v3.246.0
	github.com/puluminomad/pulumi-nomad/sdk/v3 v3.0.0
)

replace github.com/puluminomad/pulumi-nomad/sdk/v3 => ../../sdk
