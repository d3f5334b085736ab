variable "greeting" {
  type = string
}

variable "port" {
  type = number
}

variable "python" {
  type = string
}

job "web" {
  update {
    min_healthy_time = "1s"
  }

  group "web" {
    network {
      port "http" {
        static = var.port
      }
    }

    service {
      name     = "web"
      provider = "nomad"
      port     = "http"

      check {
        type     = "http"
        path     = "/"
        interval = "1s"
        timeout  = "1s"
      }
    }

    task "server" {
      driver = "raw_exec"

      config {
        command = var.python
        args    = ["-m", "http.server", "--bind", "127.0.0.1", "--directory", "local", "${NOMAD_PORT_http}"]
      }

      env {
        GREETING = var.greeting
      }

      template {
        destination = "local/index.html"
        data        = "<h1>{{ env \"GREETING\" | html }}</h1>\n"
      }

      resources {
        cpu    = 50
        memory = 64
      }
    }
  }
}
