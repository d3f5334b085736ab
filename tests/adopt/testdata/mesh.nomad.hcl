job "mesh" {
  datacenters = ["nowhere"]

  update {
    max_parallel = 0
  }

  group "api" {
    count = 3

    scaling {
      min = 2
      max = 5
    }

    network {
      mode = "bridge"
    }

    service {
      name = "api"
      port = "8080"
      connect {
        sidecar_service {}
      }
    }

    task "api" {
      driver = "docker"
      config {
        image = "api"
      }
    }
  }

  group "worker" {
    count = 2

    constraint {
      attribute = "${attr.kernel.name}"
      value     = "linux"
    }

    restart {
      attempts = 7
    }

    task "worker" {
      driver = "docker"
      config {
        image = "worker"
      }
    }
  }
}
