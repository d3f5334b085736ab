package spec

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
)

// CLIParser parses with `nomad job run -output`, which needs no cluster.
func CLIParser(program string) Parser {
	return func(ctx context.Context, hcl, variables string) (json.RawMessage, error) {
		dir, err := os.MkdirTemp("", "jobspec")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		// Errors must name both texts as the cluster's do.
		const name = "input.hcl"
		jobFile, varFile := filepath.Join(dir, "job", name), filepath.Join(dir, name)
		if err := errors.Join(
			os.Mkdir(filepath.Dir(jobFile), 0o700),
			os.WriteFile(jobFile, []byte(hcl), 0o600),
			os.WriteFile(varFile, []byte(variables), 0o600),
		); err != nil {
			return nil, err
		}
		var stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, program, "job", "run", "-no-color", "-output", "-var-file", varFile, jobFile)
		cmd.Stderr = &stderr
		output, err := cmd.Output()
		if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
			return nil, &jobspec.Refusal{Body: strings.ReplaceAll(stderr.String(), varFile, name)}
		} else if err != nil {
			return nil, err
		}
		var request struct{ Job json.RawMessage }
		if err := json.Unmarshal(output, &request); err != nil {
			return nil, fmt.Errorf("%s printed no job: %w", program, err)
		}
		return request.Job, nil
	}
}
