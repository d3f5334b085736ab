package document

import "slices"

// TemplatesField is the list of a task's templates.
const TemplatesField = "Templates"

// Destination returns the path that a template renders to, which is unique in its task.
func Destination(template any) string {
	fields, _ := template.(map[string]any)
	return Object(fields).Text("DestPath")
}

// appendTemplates compares each template with its own earlier form, whatever has come, gone or moved around it.
func appendTemplates(found []Change, list Change) []Change {
	was, _ := list.Before.([]any)
	now, _ := list.After.([]any)
	successors := pairTemplates(was, now)
	var gone, come, oldOrder, newOrder []any
	var kept []int
	for i, template := range was {
		at, stays := successors[i]
		if !stays {
			gone = append(gone, template)
			continue
		}
		item := list.below(i, template, now[at])
		item.Template = Destination(now[at])
		if len(was) == 1 {
			item.Path = list.Path
		}
		found = appendChanges(found, item)
		kept = append(kept, at)
		oldOrder = append(oldOrder, item.Template)
	}
	for i, template := range now {
		if slices.Contains(kept, i) {
			newOrder = append(newOrder, Destination(template))
		} else {
			come = append(come, template)
		}
	}
	if len(gone)+len(come) > 0 {
		list.Before, list.After = gone, come
		found = append(found, list)
	}
	if !slices.IsSorted(kept) {
		list.Before, list.After = oldOrder, newOrder
		found = append(found, list)
	}
	return found
}

// pairTemplates maps indexes in was to those in now, by destination. If just one is left on each side, it was renamed.
func pairTemplates(was, now []any) map[int]int {
	successors, unpaired := map[int]int{}, map[string]int{}
	for i, template := range now {
		unpaired[Destination(template)] = i
	}
	var left []int
	for i, template := range was {
		if at, found := unpaired[Destination(template)]; found {
			successors[i] = at
			delete(unpaired, Destination(template))
		} else {
			left = append(left, i)
		}
	}
	if len(left) == 1 && len(unpaired) == 1 {
		for _, at := range unpaired {
			successors[left[0]] = at
		}
	}
	return successors
}
