job "web" {
  datacenters = ["none"]

  group "app" {
    task "main" {
      driver = "raw_exec"
      env {
        PASSWORD = [[ var "password" . | quote ]]
      }
      config {
        command = "/bin/true"
      }
    }
  }
}
