package run

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/shirou/gopsutil/v3/process"
)

// CLI is the process that has started the plugin. No request tells a resource under --replace from a new
// one, nor a preview's import from a real one, so the stack's state has to.
type CLI struct {
	Program string
	// Line is the command line as one text. It is never split, as each system quotes in its own way.
	Line string
}

// Parent returns the CLI, or as much of it as the system shows.
func Parent() CLI {
	parent := process.Process{Pid: int32(os.Getppid())}
	program, _ := parent.Exe()
	line, _ := parent.Cmdline()
	return CLI{program, line}
}

// MayReplace tells whether the command may have been told to replace resources.
func (c CLI) MayReplace() bool {
	return strings.Contains(c.Line, "-replace") || os.Getenv("PULUMI_OPTION_REPLACE")+os.Getenv("PULUMI_OPTION_TARGET_REPLACE") != ""
}

// stackFlag finds the stack's full name, whose organization no URN has. It holds no space and no quote.
var stackFlag = regexp.MustCompile(`\s"?(?:--stack|-[a-zA-Z]*?s)(?:=|\s+)"?((?:[\w.-]+/){0,2}[\w.-]+)`)

func (c CLI) exportArguments(stack string) []string {
	arguments := []string{"stack", "export", "--non-interactive"}
	for _, match := range stackFlag.FindAllStringSubmatch(c.Line, -1) {
		// A message can hold such words too.
		if name := match[1]; name == stack || strings.HasSuffix(name, "/"+stack) {
			return append(arguments, "--stack", name)
		}
	}
	return arguments
}

// State returns the resources that a stack manages, with their secrets still encrypted.
func (c CLI) State(stack string) (map[resource.URN]apitype.ResourceV3, error) {
	if !strings.HasPrefix(filepath.Base(c.Program), "pulumi") {
		return nil, fmt.Errorf("the plugin was started by %q, and not by Pulumi's CLI", c.Program)
	}
	var export struct{ Deployment apitype.DeploymentV3 }
	text, err := exec.Command(c.Program, c.exportArguments(stack)...).Output()
	if err == nil {
		err = json.Unmarshal(text, &export)
	}
	if err != nil {
		return nil, fmt.Errorf("`pulumi stack export` has failed: %w", err)
	}
	stored := map[resource.URN]apitype.ResourceV3{}
	for _, entry := range export.Deployment.Resources {
		if !entry.Delete && !entry.External {
			stored[entry.URN] = entry
		}
	}
	return stored, nil
}
