package pack

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// order holds, for a job template, all that it waits for, directly or through others. So the order
// holds though a template in between gives no job.
type order map[string][]string

// newOrder checks the input templateDependsOn against a pack's job templates. The input may leave
// out the prefix that the pack's name gives them.
func newOrder(given map[string][]string, templates []string, prefix string) (order, error) {
	find := func(name string) (string, error) {
		for _, full := range []string{name, prefix + name} {
			if slices.Contains(templates, full) {
				return full, nil
			}
		}
		return "", fmt.Errorf("`templateDependsOn` names %q, which is no job template of the pack. It has %s",
			name, strings.Join(templates, ", "))
	}
	direct := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		later, err := find(name)
		if err != nil {
			return nil, err
		}
		for _, other := range given[name] {
			earlier, err := find(other)
			if err != nil {
				return nil, err
			}
			direct[later] = append(direct[later], earlier)
		}
	}
	o := order{}
	for _, template := range templates {
		if err := o.add(template, direct, nil); err != nil {
			return nil, err
		}
	}
	return o, nil
}

// add enters a template, after those that it waits for. waiting is the chain that has led to it.
func (o order) add(template string, direct map[string][]string, waiting []string) error {
	if _, done := o[template]; done {
		return nil
	}
	if start := slices.Index(waiting, template); start >= 0 {
		return fmt.Errorf("`templateDependsOn` has a cycle: %s waits for %s", strings.Join(waiting[start:], " waits for "), template)
	}
	var all []string
	for _, earlier := range direct[template] {
		if err := o.add(earlier, direct, append(waiting, template)); err != nil {
			return err
		}
		all = slices.Concat(all, o[earlier], []string{earlier})
	}
	slices.Sort(all)
	o[template] = slices.Compact(all)
	return nil
}

// isAwaited tells whether any template waits for this one.
func (o order) isAwaited(template string) bool {
	for _, earlier := range o {
		if slices.Contains(earlier, template) {
			return true
		}
	}
	return false
}
