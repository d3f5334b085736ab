package journal

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

func TestWhichEntriesANewResourceMayTake(t *testing.T) {
	self := host.Identity{Stack: "shop/prod", Type: "dispatch", Name: "new", Provider: "default_1", ProviderID: "a"}
	with := func(edit func(*host.Identity)) host.Identity {
		other := self
		edit(&other)
		return other
	}
	old := Entry{ID: "old", By: with(func(i *host.Identity) { i.Name = "old" })}
	for name, c := range map[string]struct {
		entries                 []Entry
		replaces, cutOff, names string
	}{
		"a killed create":                  {entries: []Entry{{ID: "x", By: self, Unstored: true}}, cutOff: "x"},
		"a killed replacement":             {entries: []Entry{{ID: "x", By: self, Unstored: true, Replaces: "1"}}, replaces: "1", cutOff: "x"},
		"one that had deleted first":       {entries: []Entry{{ID: "x", By: self, Unstored: true, Replaces: "1"}}, cutOff: "x"},
		"one that a later change overtook": {entries: []Entry{{ID: "x", By: self, Unstored: true, Replaces: "1"}}, replaces: "2"},
		"a kill, then a newer plugin": {
			entries: []Entry{{ID: "x", Unstored: true, By: with(func(i *host.Identity) { i.Provider, i.ProviderID = "default_0", "b" })}},
			cutOff:  "x",
		},
		"a kill, then a destroy":           {entries: []Entry{{ID: "x", Unstored: true, By: with(func(i *host.Identity) { i.ProviderID = "b" })}}},
		"another stack":                    {entries: []Entry{{ID: "x", By: with(func(i *host.Identity) { i.Stack = "shop/dev" })}}},
		"a rename":                         {entries: []Entry{old}, names: "old"},
		"a run that a twin has taken":      {entries: []Entry{old, {ID: "x", Renames: "old", By: with(func(i *host.Identity) { i.Name = "twin" })}}, names: "x"},
		"a move to another parent":         {entries: []Entry{{ID: "x", By: with(func(i *host.Identity) { i.Type = "app$dispatch" })}}, names: "x"},
		"--replace with --target":          {entries: []Entry{old, {ID: "x", By: self}}},
		"a change to the inputs of a twin": {entries: []Entry{old}, replaces: "1"},
	} {
		own, _ := CutOff(c.entries, self, c.replaces)
		require.Equal(t, c.cutOff, own.ID, name)
		var names string
		for _, e := range EarlierNames(c.entries, self, c.replaces) {
			names += e.ID
		}
		require.Equal(t, c.names, names, name)
	}
}
