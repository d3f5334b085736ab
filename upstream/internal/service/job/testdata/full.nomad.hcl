# As much of the job language as Nomad Community takes without Vault. It is registered, and never run.
job "full" {
  name        = "whole"
  datacenters = ["a", "b"]
  priority    = 60
  node_pool   = "all"
  all_at_once = true
  meta        = { team = "x", empty = "" }

  ui {
    description = "all"
    link {
      label = "home"
      url   = "http://127.0.0.1/"
    }
  }
  constraint {
    attribute = "${meta.rack}"
    value     = "r1"
  }
  affinity {
    attribute = "${meta.row}"
    value     = "w1"
    weight    = 20
  }
  spread {
    attribute = "${node.datacenter}"
    weight    = 30
    target "a" { percent = 40 }
    target "b" { percent = 20 }
  }
  update {
    max_parallel = 2
    stagger      = "20s"
  }

  group "web" {
    count          = 3
    shutdown_delay = "1s"
    meta           = { tier = "front" }

    constraint {
      attribute = "${meta.disk}"
      value     = "ssd"
    }
    affinity {
      attribute = "${meta.cpu}"
      value     = "fast"
    }
    spread { attribute = "${meta.rack}" }
    update {
      canary            = 1
      auto_promote      = true
      auto_revert       = true
      health_check      = "task_states"
      min_healthy_time  = "3s"
      healthy_deadline  = "1m"
      progress_deadline = "3m"
      stagger           = "7s"
    }
    migrate {
      max_parallel     = 2
      health_check     = "task_states"
      min_healthy_time = "4s"
      healthy_deadline = "2m"
    }
    restart {
      attempts         = 3
      interval         = "10m"
      delay            = "9s"
      mode             = "delay"
      render_templates = true
    }
    reschedule {
      attempts       = 2
      interval       = "2h"
      delay          = "10s"
      delay_function = "exponential"
      max_delay      = "1m"
      unlimited      = false
    }
    disconnect {
      lost_after = "1h"
      replace    = false
      reconcile  = "keep_original"
    }
    ephemeral_disk {
      size    = 500
      sticky  = true
      migrate = true
    }
    scaling {
      min     = 1
      max     = 9
      enabled = false
      policy { cooldown = "1m" }
    }
    volume "data" {
      type      = "host"
      source    = "data"
      read_only = true
    }
    volume "disk" {
      type            = "csi"
      source          = "disk"
      per_alloc       = false
      access_mode     = "multi-node-multi-writer"
      attachment_mode = "file-system"
      mount_options {
        fs_type     = "ext4"
        mount_flags = ["noatime"]
      }
    }
    network {
      mode     = "bridge"
      hostname = "web"
      dns {
        servers  = ["127.0.0.1", "127.0.0.2"]
        searches = ["local"]
        options  = ["ndots:2"]
      }
      cni { args = { a = "b" } }
      port "http" { to = 8080 }
      port "admin" {
        static       = 9000
        host_network = "inner"
      }
    }
    service {
      name             = "${JOB}-web"
      provider         = "nomad"
      port             = "http"
      tags             = ["a", "b"]
      canary_tags      = ["c"]
      meta { m = "1" }
      canary_meta { m = "2" }
      tagged_addresses { wan = "127.0.0.1" }
      on_update = "require_healthy"
      check {
        type     = "http"
        path     = "/"
        method   = "POST"
        body     = "ping"
        interval = "10s"
        timeout  = "2s"
        header { X-Probe = ["a", "b"] }
        check_restart {
          limit = 3
          grace = "5s"
        }
      }
    }

    task "main" {
      driver         = "docker"
      user           = "app"
      leader         = true
      kill_timeout   = "8s"
      kill_signal    = "SIGTERM"
      shutdown_delay = "2s"
      meta           = { role = "main" }
      env            = { MODE = "a", EMPTY = "" }

      config {
        image = "web:1"
        args  = ["a", "b"]
        init  = false
        shm   = 0
        logging { type = "local" }
      }
      constraint {
        attribute = "${attr.cpu.arch}"
        value     = "amd64"
      }
      affinity {
        attribute = "${meta.gpu}"
        value     = "yes"
      }
      resources {
        cpu        = 200
        memory     = 100
        memory_max = 150
        secrets    = 2
        device "gpu" {
          count = 2
          constraint {
            attribute = "${device.model}"
            value     = "m"
          }
        }
      }
      logs {
        max_files     = 3
        max_file_size = 4
      }
      restart { attempts = 1 }
      artifact {
        source      = "http://127.0.0.1/a"
        destination = "local/a"
        mode        = "file"
        chown       = true
        options { archive = "false" }
        headers { A = "b" }
      }
      template {
        destination          = "local/a.conf"
        data                 = "a"
        change_mode          = "signal"
        change_signal        = "sighup"
        perms                = "600"
        uid                  = 7
        gid                  = 8
        splay                = "3s"
        left_delimiter       = "[["
        right_delimiter      = "]]"
        error_on_missing_key = true
        wait {
          min = "1s"
          max = "9s"
        }
      }
      template {
        destination = "local/b.env"
        source      = "local/b.tpl"
        env         = true
        change_mode = "script"
        change_script {
          command = "/bin/true"
          args    = ["a"]
        }
      }
      volume_mount {
        volume           = "data"
        destination      = "/data"
        read_only        = true
        propagation_mode = "host-to-task"
      }
      identity {
        env  = true
        file = true
      }
      identity {
        name        = "other"
        aud         = ["a", "b"]
        file        = true
        ttl         = "1h"
        change_mode = "restart"
      }
      action "hello" {
        command = "/bin/echo"
        args    = ["hello"]
      }
    }

    task "helper" {
      driver = "raw_exec"
      lifecycle {
        hook    = "prestart"
        sidecar = true
      }
      resources { cores = 1 }
      csi_plugin {
        id   = "plugin"
        type = "node"
      }
    }
  }

  group "mesh" {
    network { mode = "bridge" }
    service {
      name = "api"
      port = "9001"
      weights { passing = 2 }
      check {
        name     = "alive"
        type     = "http"
        path     = "/health"
        expose   = true
        interval = "10s"
        timeout  = "2s"
      }
      connect {
        sidecar_service {
          tags = ["mesh"]
          proxy {
            config { a = "b" }
            upstreams {
              destination_name = "db"
              local_bind_port  = 5432
            }
          }
        }
        sidecar_task {
          resources { cpu = 60 }
        }
      }
    }
    task "api" {
      driver = "docker"
      config { image = "api:1" }
      service {
        port = "9002"
        address_mode = "driver"
        check {
          type     = "script"
          command  = "/bin/true"
          interval = "10s"
          timeout  = "2s"
        }
      }
    }
  }

  group "gateway" {
    network {
      mode = "bridge"
      port "wan" {}
    }
    service {
      name = "door"
      port = "wan"
      connect {
        gateway {
          mesh {}
          proxy { connect_timeout = "3s" }
        }
      }
    }
  }
}
