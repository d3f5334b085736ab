name: pack
description: Web pages served by a Nomad Pack, with a job that can be switched off.
runtime: yaml

config:
  greeting:
    type: string
    default: Hello
  statusPage:
    type: boolean
    default: true

resources:
  site:
    type: nomad:Pack
    properties:
      # For a pack of a registry, set source and ref instead.
      path: site
      vars:
        greeting: ${greeting}
        status_page: ${statusPage}
      # Wait until the jobs are healthy.
      detach: false

outputs:
  jobs: ${site.jobIds}
  message: ${site.message}
