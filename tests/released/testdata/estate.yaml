# What a stack of every released format can hold. NOTE stands for a text that changes no job.
variables:
  task: |
    task "main" {
      driver = "raw_exec"
      config {
        command = "/bin/sh"
        args    = ["-c", "test $$NOMAD_META_ends || exec sleep 3600"]
      }
    }
  idle: |
    datacenters = ["none"]
    update { max_parallel = 0 }
resources:
  team: {type: "nomad:Namespace", properties: {name: team, meta: {owner: us, key: {fn::secret: hunter2}}}}
  pool: {type: "nomad:NodePool", properties: {name: pool}}
  policy: {type: "nomad:AclPolicy", properties: {name: policy, rulesHcl: 'node { policy = "read" }'}}
  role: {type: "nomad:AclRole", properties: {name: role, policies: [{name: "${policy.name}"}]}}
  token: {type: "nomad:AclToken", properties: {type: client, policies: ["${policy.name}"]}}
  variable: {type: "nomad:Variable", properties: {namespace: "${team.name}", path: app, items: {password: hunter2}}}
  volume:
    type: nomad:DynamicHostVolume
    properties:
      name: data
      pluginId: mkdir
      capabilities: [{accessMode: single-node-writer, attachmentMode: file-system}]
  web:
    type: nomad:Job
    properties:
      namespace: ${team.name}
      detach: false
      triggers: {release: "RELEASE"}
      jobspec: |
        # NOTE
        job "web" {
          update { min_healthy_time = "1s" }
          group "app" {
            ${task}
          }
        }
  follower:
    type: nomad:Variable
    properties: {path: follower, items: {applied: "${typed.applied}"}}
  typed:
    type: nomad:Job
    properties:
      spec:
        id: typed
        datacenters: [none]
        groups: [{name: app, tasks: [{name: main, driver: raw_exec, env: {KEY: {fn::secret: hunter2}}}]}]
  scaled:
    type: nomad:Job
    properties:
      jobspec: |
        # NOTE
        job "scaled" {
          ${idle}
          group "app" {
            scaling {
              min = 1
              max = 5
            }
            ${task}
          }
        }
  random:
    type: nomad:Job
    properties:
      hcl2: {allowFs: true, vars: {password: {fn::secret: hunter2}}}
      jobspec: |
        # NOTE
        variable "password" {}
        job "random" {
          ${idle}
          meta {
            nonce    = uuidv4()
            password = var.password
            note     = file("note.txt")
          }
          group "app" {
            ${task}
          }
        }
  json:
    type: nomad:Job
    properties:
      jobspec: |
        {"Job": {"ID": "json", "Region": "global", "Type": "batch", "ParameterizedJob": {}, "TaskGroups": [
          {"Name": "app", "Tasks": [{"Name": "main", "Driver": "raw_exec", "Config": {"command": "/bin/true"}}]}]}}
  run: {type: "nomad:JobDispatch", properties: {jobId: "${json.id}", detach: false}}
  awaited:
    type: nomad:Job
    properties:
      runOnce: true
      detach: false
      jobspec: |
        # NOTE
        job "awaited" {
          type = "batch"
          meta { ends = "yes" }
          group "app" {
            ${task}
          }
        }
  detached:
    type: nomad:Job
    properties:
      runOnce: true
      jobspec: |
        job "detached" {
          type = "batch"
          meta { ends = "yes" }
          group "app" {
            ${task}
          }
        }
