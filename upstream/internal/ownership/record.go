package ownership

import (
	"slices"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// maxLeft bounds Record.Left, whose entries matter only until a delete that was cut off is repeated.
const maxLeft = 50

// Record lists who holds an object. Stacks on earlier releases read and write it too, so its JSON can
// gain fields, and never change one.
type Record struct {
	// CreateIndex is the object's. A record that outlives its object says nothing of the next of that name.
	CreateIndex uint64
	// Earlier stands for whoever had the object before the record: a resource that is not listed, or no stack at all.
	Earlier bool
	// Restarted says that the first who is listed counts as the maker: it has restarted a stopped job, or resumed
	// its create. A resource that is not listed may have the object in its state, and does not hold it.
	Restarted bool      `json:",omitempty"`
	Adopters  []adopter `json:",omitempty"`
	// Left has the marks of those who have let go, so that a repeated delete is not taken for the earlier holder's.
	Left []string `json:",omitempty"`
}

type adopter struct {
	host.Holder
	// Overwrote says that the earlier holder does not keep this one from deleting the object.
	Overwrote bool `json:"TakesOver,omitempty"`
}

func (r Record) indexOf(mark string) int {
	return slices.IndexFunc(r.Adopters, func(a adopter) bool { return a.Mark == mark })
}

func (r Record) find(mark string) (adopter, bool) {
	if i := r.indexOf(mark); i >= 0 {
		return r.Adopters[i], true
	}
	return adopter{}, false
}

// with returns the record after a resource has joined the holders of the object with the given index.
func (r Record) with(newcomer host.Holder, how Verdict, createIndex uint64) Record {
	isMaker := how == Restart || how == Resume
	if r.CreateIndex != createIndex {
		r = Record{CreateIndex: createIndex, Earlier: !isMaker}
	} else if how == Resume && r.Earlier {
		// Others have joined since the create was cut off, and the record has room for its maker.
		return r
	}
	r.Restarted = r.Restarted || isMaker
	r.Adopters = slices.Clone(r.Adopters)
	if i := r.indexOf(newcomer.Mark); i >= 0 {
		// A create that was cut off has listed it, perhaps under other settings.
		r.Adopters[i].Overwrote = how == Overwrite
	} else {
		r.Adopters = append(r.Adopters, adopter{newcomer, how == Overwrite})
		r.Left = slices.DeleteFunc(slices.Clone(r.Left), func(mark string) bool { return mark == newcomer.Mark })
	}
	return r
}

// without returns the record after a resource has let go. One that is not listed is the earlier holder.
func (r Record) without(mark string, successors []host.Holder) Record {
	if slices.Contains(r.Left, mark) {
		return r
	}
	self, listed := r.find(mark)
	if !listed {
		r.Earlier = false
		r.Restarted = false
	}
	r.Adopters = slices.DeleteFunc(slices.Clone(r.Adopters), func(a adopter) bool { return a.Mark == mark })
	if mark != "" {
		r.Left = append(slices.Clone(r.Left[max(0, len(r.Left)-maxLeft+1):]), mark)
	}
	for _, successor := range successors {
		if i := r.indexOf(successor.Mark); i >= 0 {
			// A rename keeps the right to delete.
			r.Adopters[i].Overwrote = r.Adopters[i].Overwrote || self.Overwrote
		} else {
			// One that is not listed is the earlier holder from now on.
			r.Earlier = true
		}
	}
	return r
}

// afterDelete returns what is left of a record whose object has been deleted: those who have joined it
// since the delete saw it. They have started the job again.
func (r Record) afterDelete(seen Record) Record {
	newcomers := slices.DeleteFunc(slices.Clone(r.Adopters), func(a adopter) bool { return slices.Contains(seen.Adopters, a) })
	switch {
	case len(newcomers) == 0:
		return Record{}
	case r.CreateIndex != seen.CreateIndex:
		return r
	}
	return Record{CreateIndex: r.CreateIndex, Restarted: true, Adopters: newcomers}
}

// needed is false once a single holder is left, who then deletes like any other.
func (r Record) needed() bool {
	return len(r.Adopters) > 1 || len(r.Adopters) == 1 && (r.Earlier || r.Restarted)
}
