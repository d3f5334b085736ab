// Package ownership decides whose an object is, for every kind of object. The rules, in this order:
//
//  1. A resource holds one object, not a name. It stores the object's create index, and another object
//     under that name is not its to delete.
//  2. An object is deleted when its last holder lets go. One with a single holder, as nearly all are, has
//     no record. A resource that finds its object already there joins a record of holders, in a variable.
//  3. In doubt, keep the object and say so.
//
// This file has the verdicts, as pure functions. join.go and release.go carry them out.
package ownership

import (
	"fmt"
	"slices"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

// Origin is what can be told of where a live object comes from.
type Origin int

// The origins.
const (
	// Absent says that the name is free.
	Absent Origin = iota
	// Stranger is anybody, the resource that is being replaced included.
	Stranger
	// Own is a write of this resource whose outcome it never learned.
	Own
	// Stopped is for a job that Nomad still lists, and nobody runs.
	Stopped
	// Nomad has made the object for itself.
	Nomad
)

// Existing is the object that has the name which a resource wants.
type Existing struct {
	host.Object
	CreateIndex uint64
	Origin      Origin
	// Differs says that it is not as the program wants it.
	Differs bool
	// Surrendered says that the user has given it to the resource, as adoptExisting does.
	Surrendered bool
}

// Verdict is how a resource comes to hold its object.
type Verdict int

// The verdicts.
const (
	// Make makes the object, or keeps the one that the resource holds. It needs no record.
	Make Verdict = iota
	// Resume goes on with what looks like the resource's own object. Somebody else may have made it, so a
	// record keeps their delete from it.
	Resume
	// Restart registers over a stopped job. That keeps its create index, so only a record tells whose it is now.
	Restart
	// Inherit joins the holders with no warning: the object is Nomad's, or that of the resource being replaced.
	Inherit
	// Adopt joins the holders.
	Adopt
	// Overwrite joins them too, and whoever had the object before no longer keeps it from being deleted.
	Overwrite
	// Refuse leaves the object as it is.
	Refuse
)

// OnCreate decides what a new resource does about an object of its name.
func OnCreate(l host.Lineage, e Existing) Verdict {
	switch {
	case e.Origin == Absent:
		return Make
	case e.Origin == Stopped:
		return Restart
	case e.Origin == Own:
		return Resume
	case e.Origin == Nomad:
		return Inherit
	case l.Replaces(e.Object, e.CreateIndex):
		return Inherit
	case e.Surrendered:
		return Overwrite
	case e.Differs:
		return Refuse
	}
	return Adopt
}

// AfterWrite judges a write that had no check-and-set, by the read that follows it. It returns the create
// index of the object that was written, and whether that was somebody else's. meant is the index of the
// object that the write was meant for, or 0 for a new one.
func AfterWrite(meant uint64, t client.Trace) (createIndex uint64, strangers bool) {
	switch {
	case t.CreateIndex == meant, t.CreateIndex == t.Written:
		return t.CreateIndex, false
	case t.Written == 0:
		// Either nothing was written, or an object that has had one write only is from this one.
		return t.CreateIndex, meant != 0 && (!t.InDoubt || t.CreateIndex != t.ModifyIndex)
	case t.CreateIndex > t.Written:
		// It has been deleted and made again since.
		return t.Written, false
	}
	return t.CreateIndex, true
}

// Action is what a delete does to its object.
type Action int

// The actions.
const (
	Delete Action = iota
	Leave
	// Fail keeps the resource in the state too.
	Fail
)

// Parting is the verdict on a delete.
type Parting struct {
	Action Action
	// Reason is a message that starts with the verb, for all but Delete.
	Reason string
	// Record is what to store before the action. The last holder stays in it, since its delete may fail.
	Record Record
}

// OnDelete decides what a resource that lets go does to the object of its name. live is the create index
// of that object, or 0 if there is none, and r is zero if there is no record.
func OnDelete(l host.Lineage, live uint64, r Record) Parting {
	leave := func(next Record, why string, args ...any) Parting {
		return Parting{Leave, "stays in Nomad: " + fmt.Sprintf(why, args...), next}
	}
	repeated := slices.Contains(r.Left, l.Mark)
	current := live != 0 && r.CreateIndex == live
	if l.Imported() && current && !repeated && !l.Lost(live) {
		// The record may have been started after the import, which must not pass for the earlier holder.
		r = r.with(l.Holder(), Overwrite, live)
	}
	self, listed := r.find(l.Mark)
	lost := l.Lost(live) && (!listed || !current)
	if l.CreateIndex == 0 && (listed || repeated) {
		// The state has no create index, but the record has.
		lost = live != 0 && !current
	}
	next := r
	if current {
		next = r.without(l.Mark, l.Successors)
	}
	switch {
	case l.Pending != "":
		// The update has failed anyway, and a delete that only left the object would leave it in no state at all.
		return Parting{Fail, fmt.Sprintf("stays in Nomad and in the state: the resource %q, which was not created, may stand for "+
			"the same object. The next update in which that succeeds finishes this step", l.Pending), r}
	case lost:
		if listed {
			r = r.without(l.Mark, nil)
		}
		return leave(r, "the one that this resource held is gone, and this one was made since")
	case len(l.Successors) > 0:
		return leave(next, "the resource %q now manages it", l.Successors[0].Name)
	case !current:
		return Parting{Delete, "", r}
	case len(next.Adopters) > 0:
		var names []string
		for _, other := range next.Adopters {
			names = append(names, fmt.Sprintf("the resource %q of the stack %s", other.Name, other.Stack))
		}
		return leave(next, "it is also managed by %s", strings.Join(names, " and "))
	case repeated, listed && r.Earlier && !self.Overwrote:
		return leave(next, "this resource only adopted it. If no other stack manages it, delete it in Nomad")
	}
	return Parting{Delete, "", r}
}
