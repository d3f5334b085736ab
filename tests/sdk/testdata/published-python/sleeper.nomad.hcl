variable "namespace" {
  type = string
}

job "sleeper" {
  namespace = var.namespace

  update {
    min_healthy_time = "1s"
  }

  group "sleeper" {
    task "sleep" {
      driver = "raw_exec"

      config {
        command = "/bin/sleep"
        args    = ["3600"]
      }
    }
  }
}
