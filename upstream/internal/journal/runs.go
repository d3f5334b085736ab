package journal

import (
	"slices"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// CutOff returns the entry of an update that was killed while it created the resource self. replaces is
// the ID of the resource that self replaces; it is empty if the killed update has deleted that one.
func CutOff(entries []Entry, self host.Identity, replaces string) (Entry, bool) {
	for _, e := range slices.Backward(entries) {
		if e.Unstored && e.By.SameResource(self) && (replaces == "" || replaces == e.Replaces) {
			return e, true
		}
	}
	return Entry{}, false
}

// EarlierNames returns, newest first, the entries of the resources that self may be the new name of.
// There are none if self is known by its present name, for then it is being replaced.
func EarlierNames(entries []Entry, self host.Identity, replaces string) []Entry {
	if replaces != "" || slices.ContainsFunc(entries, func(e Entry) bool { return e.By.SameResource(self) }) {
		return nil
	}
	var found []Entry
	for _, e := range slices.Backward(entries) {
		renamed := slices.ContainsFunc(entries, func(other Entry) bool { return other.Renames != "" && other.Renames == e.ID })
		if e.By.SameStack(self) && !renamed {
			found = append(found, e)
		}
	}
	return found
}
