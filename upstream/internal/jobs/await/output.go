package await

import (
	"context"
	"fmt"
	"regexp"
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
	maxCheckOutput  = 300
	optionalTimeout = 5 * time.Second
)

// getOptional reads what only adds to a message, and leaves out as it is when that fails.
func getOptional(ctx context.Context, job nomadjob.Job, path string, out any, options ...client.Option) error {
	ctx, cancel := briefly(ctx, optionalTimeout)
	defer cancel()
	return job.Get(client.WithRetryLimit(ctx, 0), path, out, append(options, client.MayBeDenied())...)
}

// briefly also works after a timeout, which is where an explanation matters most.
func briefly(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if ctx.Err() != nil {
		ctx = context.WithoutCancel(ctx)
	}
	return context.WithTimeout(ctx, limit)
}

// output is what a job's tasks and checks have printed. That can hold secrets which nobody here knows
// of, so it is shown and never put in an error: Pulumi stores those in the state.
type output struct {
	job      nomadjob.Job
	version  *api.Job
	redactor *redact.Redactor
	// showAll shows what would be withheld.
	showAll bool
	// lastCheck saves the status line from reading the variables anew while a check says the same.
	lastCheck struct{ group, printed, safe, withheld string }
}

func (o *output) hidden() bool { return o.job.Client.Settings().HideTaskOutput }

// of returns the lines that show what lies behind a problem, or say why they are withheld.
func (o *output) of(ctx context.Context, p problem) []string {
	switch {
	case o.hidden():
	case p.check != nil:
		text, withheld := o.ofCheck(ctx, *p.check)
		if withheld != "" {
			return []string{p.text + "; its output is withheld, as " + withheld, "  " + seeInstead(p.check.whereToLook(o.redactor))}
		}
		if text != "" {
			return []string{p.text + "; its last output:", "  " + text}
		}
	case p.hasLog:
		return o.ofTask(ctx, p.allocation, p.task)
	}
	return nil
}

func seeInstead(where string) string { return "see " + where + ", or set showTaskOutput" }

// inOneLine returns a problem for the status line, with a check's output.
func (o *output) inOneLine(ctx context.Context, p problem) string {
	if p.check != nil && !o.hidden() {
		if text, _ := o.ofCheck(ctx, *p.check); text != "" {
			return p.text + ": " + text
		}
	}
	return p.text
}

// unreached matches the output of a check that got no answer, which so holds nothing from the task.
var unreached = regexp.MustCompile(`^[^\n]*(connection refused|no route to host|i/o timeout|deadline exceeded|awaiting headers\))\s*$`)

// ofCheck returns a check's last output on one line, or why that is withheld. Any task of the group may
// have answered the check.
func (o *output) ofCheck(ctx context.Context, check Check) (text, withheld string) {
	if check.Result == nil || check.Result.Output == "" {
		return "", ""
	}
	last, group := &o.lastCheck, check.Allocation.TaskGroup
	if last.group != group || last.printed != check.Result.Output {
		last.group, last.printed = group, check.Result.Output
		last.withheld = o.withheld(ctx, group, o.version.LookupTaskGroup(group).Tasks...)
		last.safe = oneLine(o.safe(last.printed), maxCheckOutput)
	}
	if gotNoAnswer := !check.Scripted && check.Result.StatusCode == 0 && unreached.MatchString(last.printed); last.withheld != "" && !gotNoAnswer {
		return "", last.withheld
	}
	return last.safe, ""
}

// ofTask returns the end of a task's stderr, or of its stdout when that is empty, under a heading.
func (o *output) ofTask(ctx context.Context, a *api.AllocationListStub, task *api.Task) []string {
	if why := o.withheld(ctx, a.TaskGroup, task); why != "" {
		return []string{
			fmt.Sprintf("the output of %s is withheld, as %s", taskName(a, task), why), "  " + seeInstead("`"+o.logsCommand(a, task)+"`"),
		}
	}
	for _, stream := range []string{"stderr", "stdout"} {
		var log []byte
		_ = getOptional(ctx, o.job, client.Path("/v1/client/fs/logs", a.ID), &log,
			client.Param("task", task.Name), client.Param("type", stream), client.Param("plain", "true"),
			client.Param("origin", "end"), client.Param("offset", strconv.Itoa(tailBytes)))
		if text := strings.TrimSpace(wholeLines(string(log))); text != "" {
			lines := strings.Split(o.safe(text), "\n")
			heading := fmt.Sprintf("%s of %s:", stream, taskName(a, task))
			return append([]string{heading}, indent(lines[max(0, len(lines)-tailLines):])...)
		}
	}
	return nil
}

// withheld says why the output of some tasks of a group is not to be shown. If it is empty, the redactor
// knows the group's variables as they are now.
func (o *output) withheld(ctx context.Context, group string, tasks ...*api.Task) string {
	known := o.learnVariables(ctx, group)
	for _, task := range tasks {
		if why := whyWithheld(task, func(name string) bool { return known[name] }); why != "" && !o.showAll {
			return fmt.Sprintf("task %q %s", task.Name, o.redactor.Quote(why))
		}
	}
	return ""
}

var plainWord = regexp.MustCompile(`^[\w.][\w.-]*$`)

func (o *output) logsCommand(a *api.AllocationListStub, task *api.Task) string {
	command := "nomad alloc logs -stderr -namespace " + a.Namespace
	if region := regionOf(o.job); region != "" && region != api.GlobalRegion {
		command += " -region " + region
	}
	name := task.Name
	if !plainWord.MatchString(name) {
		name = "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
	}
	return command + " " + short(a.ID) + " " + name
}

// wholeLines drops the line that a full tail starts in the middle of, unless it is the only one.
func wholeLines(tail string) string {
	if _, rest, _ := strings.Cut(tail, "\n"); len(tail) >= tailBytes && strings.TrimSpace(rest) != "" {
		return rest
	}
	return tail
}

var colour = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)

// safe hides the secrets in what was printed, and drops what would steer a terminal.
func (o *output) safe(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, colour.ReplaceAllString(o.redactor.Output(text), ""))
	// A secret may have been printed with colours in it.
	return o.redactor.Output(text)
}

// account returns all that there is to show for some problems, or "".
func (o *output) account(ctx context.Context, problems []problem) string {
	var lines []string
	for _, p := range problems[:min(len(problems), maxProblems)] {
		lines = append(lines, o.of(ctx, p)...)
	}
	return strings.Join(lines, "\n")
}

// oneLine is for text whose secrets are hidden already, as a cut one would not be recognised.
func oneLine(text string, limit int) string {
	if text = strings.Join(strings.Fields(text), " "); len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}

func indent(lines []string) (indented []string) {
	for _, line := range lines {
		indented = append(indented, "  "+line)
	}
	return indented
}
