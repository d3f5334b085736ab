name: demo
description: A web page served by a Nomad job. `make demo` runs this against a private Nomad.
runtime: yaml

config:
  greeting:
    type: string
    default: Hello from Nomad
  port:
    type: string
    default: "8080"
  python:
    type: string
    default: python3

resources:
  web:
    type: nomad:Job
    properties:
      # Wait until the job is healthy.
      detach: false
      jobspec:
        fn::readFile: web.nomad.hcl
      hcl2:
        vars:
          greeting: ${greeting}
          port: ${port}
          python: ${python}

outputs:
  url: http://127.0.0.1:${port}/
