package plan

import (
	"slices"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
)

// LeftBehind returns the version that the stack's last update left, among a job's versions from the newest on, or nil.
// That is the one in state, or else the revert that followed its failure, which is nobody's outside change.
func (p Prior) LeftBehind(versions []*document.Stored) *document.Stored {
	own := slices.IndexFunc(versions, p.Holds)
	if own < 0 {
		return nil
	}
	if own == 0 || !p.Pending && !p.GivenUp {
		return versions[own]
	}
	digest := func(version *document.Stored) string {
		return document.Digest(document.Essence(version.Document, p.Floating))
	}
	next := digest(versions[own-1])
	if slices.ContainsFunc(versions[own+1:], func(earlier *document.Stored) bool { return digest(earlier) == next }) {
		return versions[own-1]
	}
	return versions[own]
}
