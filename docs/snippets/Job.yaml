resources:
  web:
    type: nomad:Job
    properties:
      detach: false
      hcl2:
        vars:
          image: nginx:1.27
      jobspec: |
        variable "image" {
          type = string
        }

        job "web" {
          update {
            auto_revert = true
          }

          group "web" {
            count = 3

            task "server" {
              driver = "docker"
              config {
                image = var.image
              }
            }
          }
        }
outputs:
  deployment: ${web.deploymentStatus}
