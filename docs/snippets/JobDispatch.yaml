resources:
  backup:
    type: nomad:Job
    properties:
      jobspec: |
        job "backup" {
          type = "batch"

          parameterized {
            meta_required = ["database"]
          }

          group "backup" {
            task "dump" {
              driver = "docker"
              config {
                image = "example/backup:2"
              }
            }
          }
        }
  beforeRelease:
    type: nomad:JobDispatch
    properties:
      jobId: ${backup.id}
      namespace: ${backup.namespace}
      detach: false
      meta:
        database: orders
      triggers:
        release: "42"
outputs:
  run: ${beforeRelease.dispatchedJobId}
