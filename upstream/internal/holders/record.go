// Package holders lets an object live until the last resource that manages it, in any stack, lets go.
//
// An object with one holder, as nearly all are, has no record. A create that adopts an object writes
// one, in a Nomad variable, and each delete looks for one. This file has the rules, as pure functions.
package holders

import (
	"slices"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// maxLeft bounds record.Left, whose entries matter only until a delete that was cut off is repeated.
const maxLeft = 50

type record struct {
	// CreateIndex is the object's. A record that outlives its object says nothing of the next of that name.
	CreateIndex uint64
	// Earlier stands for whoever had the object before the first adoption: a resource that is not listed,
	// or no stack at all.
	Earlier  bool
	Adopters []adopter `json:",omitempty"`
	// Left has the marks of those who have let go, so that a repeated delete is not taken for the earlier holder's.
	Left []string `json:",omitempty"`
}

type adopter struct {
	host.Holder
	// TakesOver says that the earlier holder does not keep this one from deleting the object.
	TakesOver bool `json:",omitempty"`
}

func (r record) find(mark string) int {
	return slices.IndexFunc(r.Adopters, func(a adopter) bool { return a.Mark == mark })
}

// joined returns the record after an adoption. r is zero if there was none.
func (r record) joined(newcomer adopter, createIndex uint64) record {
	if r.CreateIndex != createIndex {
		r = record{CreateIndex: createIndex, Earlier: true}
	}
	if r.find(newcomer.Mark) < 0 {
		r.Adopters = append(slices.Clone(r.Adopters), newcomer)
	}
	return r
}

// left returns the record after a delete, and whether the object stays. createIndex is that of the live
// object, and successors are the resources of the same update that keep it.
func (r record) left(leaver host.Holder, createIndex uint64, successors []host.Holder) (_ record, stays bool) {
	listed, outdated := r.find(leaver.Mark), r.CreateIndex != createIndex
	switch {
	case slices.Contains(r.Left, leaver.Mark):
		return r, true
	case listed >= 0:
		takesOver := r.Adopters[listed].TakesOver
		r.Adopters = slices.Delete(slices.Clone(r.Adopters), listed, listed+1)
		// An object that was made anew since the adoption is somebody else's.
		stays = len(r.Adopters) > 0 || (r.Earlier || outdated) && !takesOver
	case outdated:
		return record{}, len(successors) > 0
	default:
		r.Earlier, stays = false, len(r.Adopters) > 0
	}
	if leaver.Mark != "" {
		r.Left = append(slices.Clone(r.Left[max(0, len(r.Left)-maxLeft+1):]), leaver.Mark)
	}
	// A successor that is not listed, such as an import, is the earlier holder from now on.
	r.Earlier = r.Earlier || slices.ContainsFunc(successors, func(s host.Holder) bool { return r.find(s.Mark) < 0 })
	return r, stays || len(successors) > 0
}

// needed is false once a single holder is left, who then deletes like any other.
func (r record) needed() bool { return len(r.Adopters) > 1 || len(r.Adopters) == 1 && r.Earlier }
