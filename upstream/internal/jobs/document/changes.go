package document

import (
	"encoding/json"
	"maps"
	"slices"
)

// Change is one difference between two jobs.
type Change struct {
	// Group and Task name where it lies, if within one. With no Path, that group or task comes or goes.
	Group, Task string
	// Template is the destination of the template in which it lies, if any.
	Template string
	// Path has a string for each field or key, and an int for each item of a list of several blocks.
	Path []any
	// Before and After are nil where there is no value. For a list of blocks that grows or shrinks,
	// they hold only the blocks that go and come.
	Before, After any
}

// Changes lists the differences between two jobs, in a stable order.
func Changes(before, after Object) []Change {
	return appendChanges(nil, Change{Before: before.orNil(), After: after.orNil()})
}

func (o Object) orNil() any {
	if o == nil {
		return nil
	}
	return map[string]any(o)
}

func (c Change) below(step, before, after any) Change {
	c.Path, c.Before, c.After = append(slices.Clip(c.Path), step), before, after
	return c
}

func appendChanges(found []Change, c Change) []Change {
	was, _ := c.Before.(map[string]any)
	now, _ := c.After.(map[string]any)
	wasList, _ := c.Before.([]any)
	nowList, _ := c.After.([]any)
	switch {
	case equal(c.Before, c.After):
	case len(was) > 0 && (now != nil || c.After == nil), len(now) > 0 && (was != nil || c.Before == nil):
		count := len(found)
		for _, key := range union(was, now) {
			switch {
			case len(c.Path) == 0 && (key == "TaskGroups" && c.Group == "" || key == "Tasks" && c.Task == ""):
				found = appendNamed(found, c, was, now, key)
			case len(c.Path) == 0 && key == TemplatesField && c.Task != "":
				found = appendTemplates(found, c.below(key, was[key], now[key]))
			default:
				found = appendChanges(found, c.below(key, was[key], now[key]))
			}
		}
		if len(found) == count && (was == nil || now == nil) {
			found = append(found, c)
		}
	case len(wasList) == len(nowList) && HoldsBlocks(wasList):
		for i := range wasList {
			item := c.below(i, wasList[i], nowList[i])
			if len(wasList) == 1 {
				item.Path = c.Path
			}
			found = appendChanges(found, item)
		}
	case HoldsBlocks(wasList) || HoldsBlocks(nowList):
		c.Before, c.After = lacking(wasList, nowList), lacking(nowList, wasList)
		return append(found, c)
	default:
		return append(found, c)
	}
	return found
}

// appendNamed compares groups or tasks by their names.
func appendNamed(found []Change, c Change, before, after Object, field string) []Change {
	was, now := before.Named(field), after.Named(field)
	for _, name := range union(was, now) {
		member := Change{Group: c.Group, Task: name}
		if field == "TaskGroups" {
			member = Change{Group: name}
		}
		if member.Before, member.After = was[name].orNil(), now[name].orNil(); member.Before == nil || member.After == nil {
			found = append(found, member)
		} else {
			found = appendChanges(found, member)
		}
	}
	order := func(of Object, other map[string]Object) (names []any) {
		for _, member := range of.Children(field) {
			if name := member.Text("Name"); other[name] != nil {
				names = append(names, name)
			}
		}
		return names
	}
	return appendChanges(found, c.below(field, order(before, now), order(after, was)))
}

// HoldsBlocks tells a list of objects from one of plain values, or an empty one.
func HoldsBlocks(list []any) bool {
	return slices.ContainsFunc(list, func(item any) bool { _, isObject := item.(map[string]any); return isObject })
}

// lacking returns the items that other does not have.
func lacking(items, other []any) []any {
	return slices.DeleteFunc(slices.Clone(items), func(item any) bool {
		return slices.ContainsFunc(other, func(candidate any) bool { return equal(item, candidate) })
	})
}

// equal compares numbers by value, since Nomad respells those in a task's config.
func equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		other, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, other, equal)
	case []any:
		other, ok := b.([]any)
		return ok && slices.EqualFunc(a, other, equal)
	case json.Number:
		other, ok := b.(json.Number)
		x, _ := a.Float64()
		y, _ := other.Float64()
		return ok && x == y
	}
	return a == b
}

func union[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
