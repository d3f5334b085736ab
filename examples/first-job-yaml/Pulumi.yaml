name: first-job-yaml
description: A web page served by a job that is written in HCL.
runtime: yaml

config:
  greeting:
    type: string
    default: Hello

resources:
  hello:
    type: nomad:Job
    properties:
      # Wait until the job is healthy.
      detach: false
      jobspec:
        fn::readFile: hello.nomad.hcl
      hcl2:
        vars:
          greeting: ${greeting}

outputs:
  deployment: ${hello.deploymentStatus}
