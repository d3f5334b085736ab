package await

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

const (
	tailBytes       = 2000
	tailLines       = 12
	optionalTimeout = 5 * time.Second
)

// getOptional reads what only adds to a message, and leaves out as it is when that fails. It also
// works after a timeout, which is where such things matter most.
func getOptional(ctx context.Context, job nomadjob.Job, path string, out any, options ...client.Option) {
	if ctx.Err() != nil {
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithTimeout(client.WithRetryLimit(ctx, 0), optionalTimeout)
	defer cancel()
	_ = job.Get(ctx, path, out, append(options, client.MayBeDenied())...)
}

// output is what a job's tasks and checks have printed. That can hold secrets which nobody here knows
// of, so it is shown and never put in an error: Pulumi stores those in the state.
type output struct {
	job      nomadjob.Job
	version  *api.Job
	redactor *redact.Redactor
	// read holds the paths of the variables that the redactor has been given.
	read map[string]bool
}

func (o *output) hidden() bool { return o.job.Client.Settings().HideTaskOutput }

// ofCheck returns a check's last output on one line, or "".
func (o *output) ofCheck(ctx context.Context, check Check) string {
	if o.hidden() || check.Result == nil {
		return ""
	}
	return oneLine(o.safe(ctx, check.Allocation.TaskGroup, check.Result.Output))
}

// ofCrash returns the end of a task's stderr, or of its stdout when that is empty, under a heading.
func (o *output) ofCrash(ctx context.Context, crash Crash) []string {
	if o.hidden() {
		return nil
	}
	for _, stream := range []string{"stderr", "stdout"} {
		var log []byte
		getOptional(ctx, o.job, client.Path("/v1/client/fs/logs", crash.Allocation.ID), &log,
			client.Param("task", crash.Task), client.Param("type", stream), client.Param("plain", "true"),
			client.Param("origin", "end"), client.Param("offset", strconv.Itoa(tailBytes)))
		if text := strings.TrimSpace(wholeLines(string(log))); text != "" {
			lines := strings.Split(o.safe(ctx, crash.Allocation.TaskGroup, text), "\n")
			heading := fmt.Sprintf("%s of group %q task %q:", stream, crash.Allocation.TaskGroup, crash.Task)
			return append([]string{heading}, indent(lines[max(0, len(lines)-tailLines):])...)
		}
	}
	return nil
}

// wholeLines drops the line that a full tail starts in the middle of, unless it is the only one.
func wholeLines(tail string) string {
	if _, rest, _ := strings.Cut(tail, "\n"); len(tail) >= tailBytes && strings.TrimSpace(rest) != "" {
		return rest
	}
	return tail
}

var colour = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)

// safe hides the secrets in what a group has printed, and drops what would steer a terminal.
func (o *output) safe(ctx context.Context, group, text string) string {
	o.learnVariables(ctx, group)
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, colour.ReplaceAllString(o.redactor.Output(text), ""))
	// A secret may have been printed with colours in it.
	return o.redactor.Output(text)
}

// learnVariables tells the redactor the items of the variables that a group's tasks may read by their
// own identity, as far as the token may read them too.
func (o *output) learnVariables(ctx context.Context, group string) {
	for _, path := range variablePaths(o.version, group) {
		if o.read[path] {
			continue
		}
		o.read[path] = true
		var variable api.Variable
		getOptional(ctx, o.job, client.Path("/v1/var", strings.Split(path, "/")...), &variable)
		o.redactor.AddSecrets(slices.Collect(maps.Values(variable.Items))...)
	}
}

func variablePaths(job *api.Job, group string) []string {
	// A job that another has launched has that one's identity.
	var parent string
	if job.ParentID != nil {
		parent = *job.ParentID
	}
	const root = "nomad/jobs"
	ofJob := root + "/" + cmp.Or(parent, *job.ID)
	paths := []string{root, ofJob, ofJob + "/" + group}
	for _, task := range job.LookupTaskGroup(group).Tasks {
		paths = append(paths, ofJob+"/"+group+"/"+task.Name)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !variablePath.MatchString(path) })
}

// variablePath matches the paths that Nomad allows. Another, as with "..", could name some other endpoint.
var variablePath = regexp.MustCompile(`^[\w~/-]{1,128}$`)

// account returns all that there is to show for a verdict, or "".
func (o *output) account(ctx context.Context, v Verdict) string {
	var lines []string
	for _, check := range v.Checks[:min(len(v.Checks), maxChecks)] {
		if text := o.ofCheck(ctx, check); text != "" {
			lines = append(lines, check.summary(o.redactor)+"; its last output:", "  "+text)
		}
	}
	for _, crash := range v.Crashes[:min(len(v.Crashes), maxCrashes)] {
		lines = append(lines, o.ofCrash(ctx, crash)...)
	}
	return strings.Join(lines, "\n")
}

func indent(lines []string) (indented []string) {
	for _, line := range lines {
		indented = append(indented, "  "+line)
	}
	return indented
}
