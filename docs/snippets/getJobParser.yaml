variables:
  parsed:
    fn::invoke:
      function: nomad:getJobParser
      arguments:
        canonicalize: true
        hcl: |
          job "hello" {
            group "hello" {
              task "hello" {
                driver = "docker"
                config {
                  image = "hello-world"
                }
              }
            }
          }
outputs:
  json: ${parsed.json}
