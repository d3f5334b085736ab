variable "release" {
  type = string
}

variable "image" {
  type = string
}

variable "volume" {
  type = string
}

job "shop" {
  update {
    max_parallel     = 1
    min_healthy_time = "2s"
    auto_revert      = true
  }

  group "web" {
    count = 2

    restart {
      attempts = 1
      delay    = "5s"
    }

    network {
      port "http" {}
    }

    volume "data" {
      type        = "host"
      source      = var.volume
      access_mode = "single-node-multi-writer"
    }

    service {
      name = "shop"
      port = "http"

      check {
        name     = "ready"
        type     = "http"
        path     = "/"
        interval = "2s"
        timeout  = "1s"
      }
    }

    task "server" {
      driver = "docker"

      config {
        image        = var.image
        network_mode = "host"
        # Without it, httpd is process 1 and ignores the signal to stop.
        init    = true
        command = "/bin/sh"
        args    = ["-c", "echo $RELEASE >>/data/starts && exec httpd -f -h /local -p $NOMAD_ADDR_http"]
      }

      env {
        RELEASE = var.release
      }

      volume_mount {
        volume      = "data"
        destination = "/data"
      }

      vault {}

      template {
        destination = "local/index.html"
        data        = <<-EOT
          {{ key "shop/greeting" }} from {{ env "RELEASE" }}
          {{- with secret "secret/data/shop" }}, with a password of {{ len .Data.data.password }} characters{{ end }}
        EOT
      }

      resources {
        cpu    = 50
        memory = 32
      }
    }
  }
}
