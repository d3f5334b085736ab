[[ define "server" -]]
  update {
    min_healthy_time = "1s"
  }

  group "web" {
    network {
      port "http" {}
    }

    service {
      name     = [[ quote .service ]]
      provider = "nomad"
      port     = "http"

      check {
        type     = "tcp"
        interval = "1s"
        timeout  = "1s"
      }
    }

    task "server" {
      driver = "raw_exec"

      config {
        command = "python3"
        args    = ["-m", "http.server", "-d", "local", "-b", "${NOMAD_IP_http}", "${NOMAD_PORT_http}"]
      }

      template {
        destination = "local/index.html"
        data        = [[ quote .page ]]
      }
    }
  }
[[- end ]]
