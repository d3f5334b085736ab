package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
)

// field is a change to one value, or to a whole group or task.
type field struct {
	document.Change
	// ofBlock says that the field belongs to a block that leaves or joins a list. Its path lacks that block's index.
	ofBlock bool
}

// isList tells whether blocks leave or join a list here. Their fields follow.
func (f field) isList() bool {
	gone, _ := f.Before.([]any)
	come, _ := f.After.([]any)
	return document.HoldsBlocks(gone) || document.HoldsBlocks(come)
}

// names returns the path without its indexes.
func (f field) names() []string {
	var names []string
	for _, step := range f.Path {
		if name, isName := step.(string); isName {
			names = append(names, name)
		}
	}
	return names
}

// name is the last field or key of the path.
func (f field) name() string {
	names := f.names()
	if len(names) == 0 {
		return ""
	}
	return names[len(names)-1]
}

func fieldsOf(changes []document.Change) []field {
	var fields []field
	for _, c := range changes {
		fields = appendFields(fields, field{Change: c})
	}
	return fields
}

func appendFields(fields []field, f field) []field {
	fields = append(fields, f)
	if !f.isList() {
		return fields
	}
	gone, _ := f.Before.([]any)
	come, _ := f.After.([]any)
	for i, block := range slices.Concat(gone, come) {
		var before document.Object
		after, _ := block.(map[string]any)
		if i < len(gone) {
			before, after = after, nil
		}
		for _, c := range document.Changes(before, after) {
			c.Group, c.Task, c.Template = f.Group, f.Task, f.Template
			c.Path = slices.Concat(f.Path, c.Path)
			if slices.Equal(f.Path, []any{document.TemplatesField}) {
				c.Template = document.Destination(block)
			}
			fields = appendFields(fields, field{Change: c, ofBlock: true})
		}
	}
	return fields
}

// Field names the place of a change as `nomad job plan` does: Env[PORT], Template.DestPath.
func Field(c document.Change) string { return place(c, "") }

// place names a template by its destination, if one is given.
func place(c document.Change, destination string) string {
	var path string
	for i, step := range c.Path {
		name, isName := step.(string)
		switch {
		case i == 0 && destination != "":
			path = "Template[" + printable(destination) + "]"
		case i == 1 && destination != "" && !isName:
		case !isName, i > 0 && slices.Contains([]any{"Env", "Meta", "CanaryMeta"}, c.Path[i-1]):
			path += fmt.Sprintf("[%v]", step)
		case name == "TaskGroups":
			path = "order of groups"
		case name == "Tasks":
			path = "order of tasks"
		case name == document.TemplatesField && len(c.Path) == 1 && !(field{Change: c}).isList():
			path = "order of templates"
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
