name: job-policy
description: A job file, a typed job and a pack, which one policy pack judges alike.
runtime: yaml

# pulumi preview --policy-pack policy                                passes
# pulumi preview --policy-pack policy --config image=redis:latest    fails for all three
# pulumi preview --policy-pack policy --config memory=4096           and so does this

config:
  image:
    type: string
    default: redis:7
  memory:
    type: integer
    default: 256

resources:
  sessions:
    type: nomad:Job
    properties:
      jobspec:
        fn::readFile: sessions.nomad.hcl
      hcl2:
        vars:
          image: ${image}
          memory: ${memory}

  queue:
    type: nomad:Job
    properties:
      spec:
        id: queue
        groups:
          - name: queue
            tasks:
              - name: redis
                docker:
                  image: ${image}
                resources:
                  memory: ${memory}

  cache:
    type: nomad:Pack
    properties:
      path: cache
      vars:
        image: ${image}
        memory: ${memory}
