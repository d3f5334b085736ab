// Command engine runs Pulumi's up, preview, refresh and destroy for the tests, one after the other
// in this one process. They are the CLI's own commands, with its engine, backend and display. What
// is saved is the CLI's start and the derivation of the passphrase's key: over half of a short command.
//
// It reads requests from standard input, and answers each on file 3. Commands print as in the CLI.
package main

import (
	"cmp"
	"encoding/json"
	"log"
	"os"
	"strings"
	"syscall"

	"github.com/pulumi/pulumi/pkg/v3/cmd/pulumi/cmd"
	"github.com/pulumi/pulumi/pkg/v3/cmd/pulumi/hints"
	"github.com/pulumi/pulumi/pkg/v3/cmd/pulumi/operations"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/logging"
	"github.com/pulumi/pulumi/sdk/v3/go/common/version"
	"github.com/spf13/cobra"
)

const repliesFile = 3

type request struct {
	Dir       string
	Args, Env []string
}

func main() {
	syscall.CloseOnExec(repliesFile)
	requests := json.NewDecoder(os.Stdin)
	replies := json.NewEncoder(os.NewFile(repliesFile, "replies"))
	logging.InitLogging(false, 0, false)
	cmdutil.DisableInteractive = true
	check(cmdutil.SetGlobalColorization("never"))
	built := version.Version
	for {
		var next request
		if requests.Decode(&next) != nil {
			return
		}
		check(replies.Encode(run(next, built)))
	}
}

// run returns the status with which the CLI would exit.
func run(r request, builtVersion string) int {
	check(os.Chdir(r.Dir))
	os.Clearenv()
	for _, entry := range r.Env {
		name, value, _ := strings.Cut(entry, "=")
		check(os.Setenv(name, value))
	}
	// A test can have the engine claim to be older than it is.
	version.Version = cmp.Or(os.Getenv("TEST_PULUMI_VERSION"), builtVersion)
	tips := hints.New()
	root := &cobra.Command{Use: "pulumi", SilenceErrors: true, SilenceUsage: true}
	root.AddCommand(operations.NewUpCmd(tips), operations.NewPreviewCmd(tips),
		operations.NewRefreshCmd(tips), operations.NewDestroyCmd(tips))
	root.SetArgs(r.Args)
	err := root.Execute()
	if err == nil {
		return 0
	}
	cmd.DisplayErrorMessage(root.Context(), err, os.Stderr)
	return cmd.ExitCodeFor(err)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
