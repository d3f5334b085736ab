variable "replicas" {
  type = number
}

job "shop" {
  type = "service"
  meta = { "team.name" = "shop" }

  constraint {
    attribute = "${attr.kernel.name}"
    value     = "linux"
  }

  update {
    min_healthy_time = "90s"
    auto_revert      = false
  }

  group "web" {
    count = var.replicas

    network {
      port "http" { to = 8080 }
      port "admin" { static = 9000 }
    }

    volume "data" {
      type   = "host"
      source = "shop"
    }

    scaling {
      max = 5
      policy {
        check "load" {
          query = "sum(rate(requests{job=\"shop\"}[1m]))"
          strategy "target-value" { target = 0.75 }
        }
        check "queue" {
          strategy "pass-through" {}
        }
      }
    }

    service {
      provider = "nomad"
      port     = "http"
      tags     = ["rule=Host(`shop`)", "cost=$5 $$ $${x} 100%"]
      check {
        type     = "http"
        path     = "/"
        interval = "10s"
        timeout  = "2s"
        header { X-Probe = ["a", "b"] }
      }
    }

    task "proxy" {
      driver = "docker"
      config {
        image        = "proxy:1"
        ipv4_address = "127.0.0.2"
        shm_size     = 8589934592
        pids_limit   = 50
        labels       = { "com.example.some_key" = "yes" }
        mount {
          target = "/data"
          volume_options { no_copy = true }
        }
      }
    }

    task "import" {
      driver = "java"
      config { class = "shop.Import" }
    }

    task "report" {
      driver = "exec"
      config {
        command  = "report"
        work_dir = "/local"
      }
    }

    task "app" {
      driver = "docker"
      config {
        image      = "shop:1"
        ports      = ["http"]
        args       = []
        shm_size   = 8589934592
        force_pull = true
        labels     = { "com.example.some_key" = "yes" }
        mounts     = [{ type = "volume", volume_options = { no_copy = true } }]
        logging {
          config { max_size = "10m" }
        }
      }
      env {
        PORT      = "${NOMAD_PORT_http}"
        camelCase = "007"
        ODD       = "tab\t return\r \"quote\" \\u0041 é 🎉"
      }
      resources {
        memory     = 64
        memory_max = 128
      }
      template {
        destination = "local/start.sh"
        data        = file("start.sh.tpl")
      }
      template {
        destination = "local/indented"
        data        = "  first  \n\nlast \"\"\" \""
      }
    }
  }
}
