job "cache" {
  group "cache" {
    task "redis" {
      driver = "docker"

      config {
        image = [[ var "image" . | quote ]]
      }

      resources {
        memory = [[ var "memory" . ]]
      }
    }
  }
}
