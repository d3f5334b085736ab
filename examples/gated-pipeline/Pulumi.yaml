name: gated-pipeline
description: A service whose pipeline reads Nomad's plan, and stops on a bad one.
runtime: yaml

# pulumi preview --json | python3 plans.py   prints what becomes of each group
# pulumi preview --policy-pack policy        fails if more than one allocation is replaced

config:
  release:
    type: string
    default: v1
  # More than any node has makes the preview fail.
  memory:
    type: integer
    default: 32

resources:
  worker:
    type: nomad:Job
    properties:
      detach: false
      # With `destructive` here too, every new release would need --skip-preview.
      failPreviewOn: [unplaceable]
      spec:
        id: worker
        update:
          maxParallel: 2
          minHealthyTime: 1s
        groups:
          - name: work
            count: 2
            tasks:
              - name: main
                driver: raw_exec
                config:
                  command: sleep
                  args: ["86400"]
                env:
                  RELEASE: ${release}
                resources:
                  memory: ${memory}
