package csiplugin

import (
	"fmt"
	"log"
	"os"
)

const argument = "csi-plugin"

// ServeIfAsked turns a test binary into the plugin when Job has started it. Call it first in TestMain.
func ServeIfAsked() {
	if len(os.Args) == 3 && os.Args[1] == argument {
		log.Fatal(Serve(os.Getenv("CSI_ENDPOINT"), Store(os.Args[2])))
	}
}

// Job returns a job that runs this test binary as the plugin of an ID.
func Job(id string, store Store) (string, error) {
	self, err := os.Executable()
	return fmt.Sprintf(`job %[1]q {
  group "plugin" {
    task "plugin" {
      driver = "raw_exec"
      config {
        command = %q
        args    = [%q, %q]
      }
      csi_plugin {
        id             = %[1]q
        type           = "monolith"
        health_timeout = "3m"
      }
    }
  }
}`, id, self, argument, store), err
}
