variable "image" {
  type = string
}

variable "memory" {
  type = number
}

job "sessions" {
  group "sessions" {
    task "redis" {
      driver = "docker"

      config {
        image = var.image
      }

      resources {
        memory = var.memory
      }
    }
  }
}
