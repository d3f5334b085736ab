# A comment that only the source has.
variable "image" {
  type = string
}

variable "ports" {
  type = list(string)
}

job "web" {
  datacenters = ["nowhere"]
  node_pool   = "gpu"

  # Without deployments, Nomad lets the group be scaled at any time.
  update {
    max_parallel = 0
  }

  group "app" {
    count = 2

    scaling {
      min = 1
      max = 9
    }

    volume "db" {
      type            = "csi"
      source          = "db"
      access_mode     = "multi-node-multi-writer"
      attachment_mode = "file-system"
    }

    volume "cache" {
      type   = "host"
      source = "cache"
    }

    task "main" {
      driver = "docker"

      config {
        image = var.image
        ports = var.ports
      }

      env {
        LITERAL = "$${X} and $$ and %%{y}"
      }

      template {
        destination = "local/Makefile"
        data        = <<EOT
	starts with a tab
second: line
EOT
      }
    }
  }
}
