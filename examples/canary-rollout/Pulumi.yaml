name: canary-rollout
description: A service whose new versions start as a canary.
runtime: yaml

config:
  release:
    type: string
    default: v1
  # Once the canary is healthy: promote it, wait for `nomad job promote site`, or return and leave it running.
  canaries:
    type: string
    default: promote

resources:
  site:
    type: nomad:Job
    properties:
      detach: false
      canaries: ${canaries}
      spec:
        id: site
        update:
          canary: 1
          maxParallel: 2
          minHealthyTime: 1s
          # A canary that does not get healthy fails the update, and Nomad goes back to the last good version.
          healthyDeadline: 1m
          progressDeadline: 2m
          autoRevert: true
        groups:
          - name: web
            count: 2
            networks:
              - ports: [{name: http}]
            services:
              - name: site
                provider: nomad
                port: http
                # A load balancer can tell the canary by its tag.
                tags: [live]
                canaryTags: [canary]
                checks: [{type: http, path: /, interval: 1s, timeout: 1s}]
            tasks:
              - name: server
                driver: raw_exec
                config:
                  command: python3
                  # Pulumi YAML turns $$ into $, so Nomad fills these in.
                  args: [-m, http.server, -d, local, -b, "$${NOMAD_IP_http}", "$${NOMAD_PORT_http}"]
                templates:
                  - destination: local/index.html
                    data: release ${release}

outputs:
  deployment: ${site.deploymentStatus}
