package explain

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"
)

const (
	maxChanges    = 60
	maxValueRunes = 80
)

// sizes are the fields whose values a plan shows even when the job has secrets.
var sizes = []string{"Count", "Stop", "CPU", "Cores", "MemoryMB", "MemoryMaxMB", "Priority"}

// Changes lists the fields that a plan changes, one a line. It is empty when
// nothing changes, also where Nomad marks a scaling block as edited in no field.
//
// With a mask, values are left out: the old ones may be secrets that no mask knows.
func Changes(diff *api.JobDiff, mask *Mask) []string {
	if diff == nil {
		return nil
	}
	l := lister{mask: mask}
	l.within("", diff.Fields, diff.Objects)
	for _, group := range diff.TaskGroups {
		path := fmt.Sprintf("group %q ", group.Name)
		if l.whole(group.Type, path) {
			continue
		}
		l.within(path, group.Fields, group.Objects)
		for _, task := range group.Tasks {
			if path := fmt.Sprintf("%stask %q ", path, task.Name); !l.whole(task.Type, path) {
				l.within(path, task.Fields, task.Objects)
			}
		}
	}
	return l.lines
}

type lister struct {
	mask  *Mask
	lines []string
}

var signs = map[string]string{"Added": "+ ", "Deleted": "- ", "Edited": "~ "}

// whole lists a group or task that comes or goes, in place of all its fields.
func (l *lister) whole(kind, path string) bool {
	if kind != "Added" && kind != "Deleted" {
		return false
	}
	l.lines = append(l.lines, signs[kind]+strings.TrimSpace(path))
	return true
}

func (l *lister) within(path string, fields []*api.FieldDiff, objects []*api.ObjectDiff) {
	for _, field := range fields {
		if sign, changed := signs[field.Type]; changed {
			l.lines = append(l.lines, sign+path+field.Name+l.values(field))
		}
	}
	for _, object := range objects {
		l.within(path+object.Name+".", object.Fields, object.Objects)
	}
}

func (l *lister) values(field *api.FieldDiff) string {
	if l.mask != nil && !slices.Contains(sizes, field.Name) {
		return ""
	}
	was, now := excerpts(field.Old, field.New)
	was, now = l.mask.Apply(spell(field.Name, was)), l.mask.Apply(spell(field.Name, now))
	switch field.Type {
	case "Added":
		return ": " + now
	case "Deleted":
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

// durationEndings end the names of the fields that a plan gives in nanoseconds.
var durationEndings = []string{"Time", "Timeout", "Deadline", "Delay", "Interval", "Stagger", "Splay", "Grace", "TTL", "After"}

func spell(name, value string) string {
	n, err := strconv.ParseInt(value, 10, 64)
	switch {
	case err == nil && slices.ContainsFunc(durationEndings, func(end string) bool { return strings.HasSuffix(name, end) }):
		return time.Duration(n).String()
	case err == nil, value == "true", value == "false":
		return value
	}
	return strconv.Quote(value)
}

// Plan is the text of a preview: a headline, the changes, and what becomes of
// each group's allocations.
func Plan(headline, jobType string, changes []string, allocations *api.PlanAnnotations) string {
	lines := append([]string{headline}, changes[:min(len(changes), maxChanges)]...)
	if more := len(changes) - maxChanges; more > 0 {
		lines = append(lines, "and "+Count(more, "more field"))
	}
	if allocations != nil {
		for _, group := range slices.Sorted(maps.Keys(allocations.DesiredTGUpdates)) {
			lines = append(lines, fmt.Sprintf("group %q: %s", group, fates(*allocations.DesiredTGUpdates[group], jobType)))
		}
		if preempted := len(allocations.PreemptedAllocs); preempted > 0 {
			lines = append(lines, "preempts "+Count(preempted, "allocation")+" of other jobs")
		}
	}
	return strings.Join(lines, "\n  ")
}

// fates tells the whole rollout, of which Nomad's counts are only the first round.
func fates(updates api.DesiredUpdates, jobType string) string {
	switch jobType {
	case api.JobTypeService:
		// A new version updates every allocation. Those passed over wait for canaries or for max_parallel.
		updates.DestructiveUpdate, updates.Ignore = updates.DestructiveUpdate+updates.Ignore, 0
	case api.JobTypeSystem, api.JobTypeSysbatch:
		// Since 1.11, a replaced allocation counts as placed too.
		if updates.Place >= updates.DestructiveUpdate {
			updates.Place -= updates.DestructiveUpdate
		}
	}
	var parts []string
	add := func(n uint64, fate string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, fate))
		}
	}
	add(updates.Place, "placed")
	add(updates.Canary, "run as canary")
	add(updates.InPlaceUpdate, "updated in place")
	add(updates.DestructiveUpdate, "replaced (destructive)")
	add(updates.Migrate, "migrated")
	add(updates.Stop, "stopped")
	add(updates.Ignore, "left as is")
	if parts == nil {
		return "no allocation changes"
	}
	return strings.Join(parts, ", ")
}
