package explain

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
)

// Drift words a change for the output drift. Only counts come with their values, because any other
// may be a secret.
func Drift(c document.Change) string {
	switch path := strings.Join(field{Change: c}.names(), "."); {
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

// undoes tells whether a planned change loses something of the outside changes, and marks those lines in its diff.
// Both start from the live job: the planned one leads to the program's job, and the others to the applied one.
func undoes(planned field, outside []field, diff *lineDiff) bool {
	for _, theirs := range outside {
		switch {
		case len(planned.Path) == 0 && planned.holds(theirs):
			return true
		case len(theirs.Path) == 0 && theirs.holds(planned) && planned.Before != nil:
			// They added the group or the task, so all of its values are theirs.
			return true
		case len(theirs.Path) > 0 && planned.isAt(theirs):
			return diff.markUndone(theirs.After)
		}
	}
	return false
}

// holds tells whether another field lies in the group or the task that f adds or removes.
func (f field) holds(other field) bool {
	return f.Group == other.Group && (f.Task == "" || f.Task == other.Task)
}

// isAt tells whether two fields mean the same place in the live job.
func (f field) isAt(other field) bool {
	switch {
	case f.Group != other.Group || f.Task != other.Task || other.isList():
		return false
	case !f.ofBlock && !other.ofBlock:
		return slices.Equal(f.Path, other.Path)
	case !slices.Equal(f.names(), other.names()) || !reflect.DeepEqual(f.Before, other.Before):
		return false
	case f.Template != "":
		return f.Template == other.Template
	}
	// With no index, only its values tell one block of a list from another.
	return f.Before != nil || reflect.DeepEqual(f.After, other.After)
}

// markUndone marks the lines that take out what the live value has gained since it was the applied one, or
// put back what it has lost. It reports whether there are any: a program may have taken up all of it.
func (d *lineDiff) markUndone(applied any) bool {
	theirs := newLineDiff(d.before, side{value: applied}).compare()
	added, lostAt, lost := map[int]bool{}, map[int]bool{}, map[string]bool{}
	for _, h := range theirs.hunks {
		for i := h.gone.start; i < h.gone.end; i++ {
			added[i] = true
		}
		lostAt[h.gone.start] = h.gone.size() == 0
		for _, l := range theirs.now[h.come.start:h.come.end] {
			// Any edit may bring a blank line or a brace.
			lost[l.text] = strings.ContainsFunc(l.text, unicode.IsLetter)
		}
	}
	d.undoneGone, d.undoneCome = map[int]bool{}, map[int]bool{}
	for _, h := range d.compare().hunks {
		for i := h.gone.start; i < h.gone.end; i++ {
			if added[i] {
				d.undoneGone[i] = true
			}
		}
		for i := h.come.start; i < h.come.end; i++ {
			if lost[d.now[i].text] || lostAt[h.gone.start] {
				d.undoneCome[i] = true
			}
		}
	}
	return len(theirs.hunks) == 0 || len(d.undoneGone)+len(d.undoneCome) > 0
}
