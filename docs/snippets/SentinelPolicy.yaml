resources:
  dockerOnly:
    type: nomad:SentinelPolicy
    properties:
      name: docker-only
      scope: submit-job
      enforcementLevel: soft-mandatory
      policy: |
        main = rule {
          all job.task_groups as group {
            all group.tasks as task { task.driver is "docker" }
          }
        }
