package explain

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
)

const maxValueRunes = 80

// sizes are the fields whose values a plan shows even when the job has secrets.
var sizes = []any{"Count", "Stop", "CPU", "Cores", "MemoryMB", "MemoryMaxMB", "Priority"}

// Changes lists changes a line each, for a plan. A job that has or had secrets wants no values: the old
// ones may be secrets that no redactor knows.
func Changes(changes []document.Change, withValues bool) []string {
	var lines []string
	for _, c := range changes {
		gone, _ := c.Before.([]any)
		come, _ := c.After.([]any)
		switch {
		case document.HoldsBlocks(gone) || document.HoldsBlocks(come):
			lines = append(lines, "~ "+Field(c))
			lines = append(lines, Changes(fieldsOf(c, gone, come), withValues)...)
		case c.Before == nil:
			lines = append(lines, "+ "+Field(c)+values(c, withValues))
		case c.After == nil:
			lines = append(lines, "- "+Field(c)+values(c, withValues))
		default:
			lines = append(lines, "~ "+Field(c)+values(c, withValues))
		}
	}
	return lines
}

// fieldsOf lists the fields of the blocks that leave and join a list.
func fieldsOf(list document.Change, gone, come []any) (fields []document.Change) {
	for i, block := range slices.Concat(gone, come) {
		var before document.Object
		after, _ := block.(map[string]any)
		if i < len(gone) {
			before, after = after, nil
		}
		for _, field := range document.Changes(before, after) {
			field.Group, field.Task, field.Path = list.Group, list.Task, slices.Concat(list.Path, field.Path)
			fields = append(fields, field)
		}
	}
	return fields
}

// Field names the place of a change as `nomad job plan` does: Env[PORT], Template.DestPath.
func Field(c document.Change) string {
	var path string
	for i, step := range c.Path {
		name, isName := step.(string)
		switch {
		case !isName, i > 0 && slices.Contains([]any{"Env", "Meta", "CanaryMeta"}, c.Path[i-1]):
			path += fmt.Sprintf("[%v]", step)
		case name == "TaskGroups":
			path = "order of groups"
		case name == "Tasks":
			path = "order of tasks"
		case slices.Contains(repeatedBlocks, name) && !slices.Contains(c.Path[:i], "Config"):
			path += "." + strings.TrimSuffix(name, "s")
		default:
			path += "." + name
		}
	}
	return within(c, strings.TrimPrefix(path, "."))
}

var repeatedBlocks = []string{"Actions", "Artifacts", "Checks", "Constraints", "Networks", "Services", "Spreads", "Templates", "VolumeMounts"}

func within(c document.Change, path string) string {
	if c.Task != "" {
		path = fmt.Sprintf("task %q %s", c.Task, path)
	}
	if c.Group != "" {
		path = fmt.Sprintf("group %q %s", c.Group, path)
	}
	return strings.TrimSpace(path)
}

// Drift words a change for the output drift. Only counts come with their values, because any other
// may be a secret.
func Drift(c document.Change) string {
	var steps []string
	for _, step := range c.Path {
		if name, isName := step.(string); isName {
			steps = append(steps, name)
		}
	}
	switch path := strings.Join(steps, "."); {
	case path == "" && c.Before == nil:
		return within(c, "added")
	case path == "":
		return within(c, "removed")
	case path == "Stop" && c.After == true:
		return "stopped"
	case path == "Count":
		from, _ := document.Object{path: c.Before}.Number(path)
		to, _ := document.Object{path: c.After}.Number(path)
		return within(c, fmt.Sprintf("Count %d => %d", from, to))
	default:
		return within(c, path)
	}
}

func values(c document.Change, withValues bool) string {
	if len(c.Path) == 0 {
		return ""
	}
	name := c.Path[len(c.Path)-1]
	_, isText := c.Before.(string)
	_, becomesText := c.After.(string)
	if !withValues && (isText || becomesText || len(c.Path) > 1 && c.Path[0] != "Resources" || !slices.Contains(sizes, name)) {
		return ""
	}
	was, now := excerpts(spell(name, c.Before), spell(name, c.After))
	if isText {
		was = strconv.Quote(was)
	}
	if becomesText {
		now = strconv.Quote(now)
	}
	switch {
	case c.Before == nil:
		return ": " + now
	case c.After == nil:
		return ": " + was
	}
	return ": " + was + " => " + now
}

// excerpts cuts two long values down to the place where they start to differ.
func excerpts(before, after string) (string, string) {
	was, now := []rune(before), []rune(after)
	if max(len(was), len(now)) <= maxValueRunes {
		return before, after
	}
	same := 0
	for same < min(len(was), len(now)) && was[same] == now[same] {
		same++
	}
	from := max(0, same-maxValueRunes/4)
	excerpt := func(value []rune) string {
		text := string(value[from:min(len(value), from+maxValueRunes)])
		if from > 0 {
			text = "..." + text
		}
		if len(value) > from+maxValueRunes {
			text += "..."
		}
		return text
	}
	return excerpt(was), excerpt(now)
}

// durationEndings end the names of the fields that hold nanoseconds.
var durationEndings = []string{"Time", "Timeout", "Deadline", "Delay", "Interval", "Stagger", "Splay", "Grace", "TTL", "After"}

func spell(name, value any) string {
	if text, isText := value.(string); isText {
		return text
	}
	text, _ := json.Marshal(value) // It was decoded from JSON.
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err == nil && slices.ContainsFunc(durationEndings, func(end string) bool { return strings.HasSuffix(fmt.Sprint(name), end) }) {
		return time.Duration(n).String()
	}
	return string(text)
}
