package ownership

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

const index = 7

var (
	first, second = host.Holder{Mark: "first"}, host.Holder{Mark: "second"}
	shared        = Record{}.with(first, Adopt, index)
	overwritten   = Record{}.with(first, Overwrite, index)
	restarted     = Record{}.with(first, Restart, index)
)

func TestWhatACreateDoes(t *testing.T) {
	app := host.Object{ID: "app"}
	different := Existing{Object: app, CreateIndex: index, Origin: Stranger, Differs: true}
	surrendered := different
	surrendered.Surrendered = true
	for name, it := range map[string]struct {
		lineage  host.Lineage
		existing Existing
		want     Verdict
	}{
		"a free name":                         {want: Make},
		"an equal object":                     {existing: Existing{Origin: Stranger}, want: Adopt},
		"a different one":                     {existing: different, want: Refuse},
		"adoptExisting":                       {existing: Existing{Origin: Stranger, Differs: true, Surrendered: true}, want: Overwrite},
		"its own":                             {existing: Existing{Origin: Own, Surrendered: true}, want: Resume},
		"a stopped job":                       {existing: Existing{Origin: Stopped, Differs: true}, want: Restart},
		"a built-in":                          {existing: Existing{Origin: Nomad, Differs: true}, want: Inherit},
		"a replacement":                       {host.Lineage{Prior: app, PriorIndex: index}, different, Inherit},
		"one of a state with no create index": {host.Lineage{Prior: app}, different, Inherit},
		"one whose object was made anew":      {host.Lineage{Prior: app, PriorIndex: index - 1}, different, Refuse},
		"the same, with adoptExisting":        {host.Lineage{Prior: app, PriorIndex: index - 1}, surrendered, Overwrite},
		"a replacement, with adoptExisting":   {host.Lineage{Prior: app, PriorIndex: index}, surrendered, Inherit},
		"one that changes the name":           {host.Lineage{Prior: host.Object{ID: "old"}, PriorIndex: index}, different, Refuse},
	} {
		assert.Equal(t, it.want, OnCreate(it.lineage, it.existing), name)
	}
}

func TestWhoseObjectAWriteHasReached(t *testing.T) {
	for name, it := range map[string]struct {
		meant, written, created, modified, held uint64
		inDoubt, strangers                      bool
	}{
		"a create":                          {written: 7, created: 7, modified: 7, held: 7},
		"the first of two creates":          {written: 7, created: 7, modified: 8, held: 7},
		"the second of two creates":         {written: 8, created: 7, modified: 8, held: 7, strangers: true},
		"a create that was sent twice":      {inDoubt: true, created: 7, modified: 8, held: 7},
		"one that Nomad ignores as equal":   {written: 8, created: 7, modified: 7, held: 7, strangers: true},
		"an update":                         {meant: 7, written: 9, created: 7, modified: 9, held: 7},
		"one that makes the object again":   {meant: 5, written: 7, created: 7, modified: 7, held: 7},
		"one of somebody else's":            {meant: 5, written: 9, created: 7, modified: 9, held: 7, strangers: true},
		"one that had nothing to write":     {meant: 5, created: 7, modified: 7, held: 7, strangers: true},
		"one whose object is then replaced": {meant: 5, written: 6, created: 8, modified: 8, held: 6},
	} {
		held, strangers := AfterWrite(it.meant, client.Trace{
			Indexes: client.Indexes{CreateIndex: it.created, ModifyIndex: it.modified}, Written: it.written, InDoubt: it.inDoubt,
		})
		assert.Equal(t, []any{it.held, it.strangers}, []any{held, strangers}, name)
	}
}

func TestWhatADeleteDoes(t *testing.T) {
	holding := func(mark string, successors ...host.Holder) host.Lineage {
		return host.Lineage{Mark: mark, CreateIndex: index, Successors: successors}
	}
	for name, it := range map[string]struct {
		record  Record
		lineage host.Lineage
		remade  bool
		action  Action
		kept    bool
	}{
		"the only holder":                        {lineage: holding("maker")},
		"its object was made anew":               {lineage: holding("maker"), remade: true, action: Leave},
		"the same, with no create index":         {lineage: host.Lineage{Mark: "maker"}, remade: true},
		"a rename that was refused":              {lineage: host.Lineage{Pending: "new"}, action: Fail},
		"the maker goes first":                   {record: shared, lineage: holding("maker"), action: Leave},
		"a maker without a mark goes first":      {record: shared, lineage: holding(""), action: Leave},
		"the adopter goes first":                 {record: shared, lineage: holding("first"), action: Leave},
		"one of three goes":                      {record: shared.with(second, Adopt, index), lineage: holding("first"), action: Leave, kept: true},
		"who overwrote deletes":                  {record: overwritten, lineage: holding("first"), kept: true},
		"a retry without adoptExisting does not": {record: overwritten.with(first, Adopt, index), lineage: holding("first"), action: Leave},
		"who was overwritten does not":           {record: overwritten, lineage: holding("maker"), action: Leave},
		"an import spares the maker":             {record: shared.with(second, Overwrite, index), lineage: holding("second"), action: Leave, kept: true},
		"who restarted a job stops it":           {record: restarted, lineage: holding("first"), kept: true},
		"who had it before does not":             {record: restarted, lineage: holding("maker"), action: Leave},
		"who resumed a create deletes":           {record: Record{}.with(first, Resume, index), lineage: holding("first"), kept: true},
		"who may have made it instead does not":  {record: Record{}.with(first, Resume, index), lineage: holding("maker"), action: Leave},
		"who resumed is the maker in a record":   {record: shared.with(second, Resume, index), lineage: holding("second"), action: Leave},
		"a restart outlasts a rename":            {record: restarted.with(second, Adopt, index), lineage: holding("first", second), action: Leave, kept: true},
		"an old record counts for nothing":       {record: shared, lineage: host.Lineage{Mark: "maker"}, remade: true, kept: true},
		"an adopter with no index leaves":        {record: shared, lineage: host.Lineage{Mark: "first"}, remade: true, action: Leave},
		"an adopter that made the object again":  {record: shared, lineage: host.Lineage{Mark: "first", CreateIndex: index + 1}, remade: true, kept: true},
		"a stale holder is not the new maker":    {record: Record{}.with(first, Adopt, index+1), lineage: holding("stale"), remade: true, action: Leave, kept: true},
		"an import takes the maker's place":      {record: shared, lineage: holding("maker", host.Holder{}), action: Leave, kept: true},
		"a rename leaves no record":              {record: shared, lineage: holding("maker", first), action: Leave},
	} {
		live := uint64(index)
		if it.remade {
			live++
		}
		verdict := OnDelete(it.lineage, live, it.record)
		assert.Equal(t, it.action, verdict.Action, name)
		assert.Equal(t, it.kept, verdict.Record.needed(), name)
		assert.Equal(t, it.action != Delete, verdict.Reason != "", name)
	}
}

func TestAnImportThatIsOlderThanTheRecordIsNotTheMaker(t *testing.T) {
	imported := host.Lineage{Mark: host.ImportPrefix + "a", CreateIndex: index}
	adopter := host.Lineage{Mark: first.Mark, CreateIndex: index}

	parting := OnDelete(imported, index, shared)
	assert.Equal(t, Leave, parting.Action)
	assert.Equal(t, Leave, OnDelete(imported, index, parting.Record).Action, "a repeated delete")
	assert.Equal(t, Leave, OnDelete(adopter, index, parting.Record).Action, "the maker may still have the object")

	imported.Successors = []host.Holder{first}
	renamed := OnDelete(imported, index, shared).Record
	assert.Equal(t, Delete, OnDelete(adopter, index, renamed).Action, "the import's new name deletes as the import would")
}

func TestARecordOutlastsADeleteOnlyForWhoJoinedMeanwhile(t *testing.T) {
	assert.Zero(t, overwritten.afterDelete(overwritten))
	assert.Equal(t, Record{}.with(second, Restart, index), overwritten.with(second, Restart, index).afterDelete(overwritten))
}

func TestARecordKeepsTheFormOfEarlierReleases(t *testing.T) {
	text, err := json.Marshal(overwritten.with(second, Adopt, index).without("second", nil))
	require.NoError(t, err)
	assert.JSONEq(t, `{"CreateIndex": 7, "Earlier": true, "Left": ["second"],
		"Adopters": [{"Mark": "first", "Name": "", "Stack": "", "TakesOver": true}]}`, string(text))
}

// Any step may be killed after its write, and is then repeated. A record that is no longer needed may stay.
func TestOnlyTheLastHolderDeletes(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, seed))
		marks, now := []string{"maker"}, Record{}
		for step := 0; len(marks) > 0; step++ {
			repeats := 1 + random.IntN(2)
			if step < 12 && random.IntN(2) == 0 {
				marks = append(marks, fmt.Sprint(step))
				for range repeats {
					now = now.with(host.Holder{Mark: fmt.Sprint(step)}, Adopt, index)
				}
				continue
			}
			i := random.IntN(len(marks))
			for range repeats {
				verdict := OnDelete(host.Lineage{Mark: marks[i], CreateIndex: index}, index, now)
				require.Equal(t, len(marks) > 1, verdict.Action == Leave, "seed %d, step %d", seed, step)
				now = verdict.Record
			}
			marks = slices.Delete(marks, i, i+1)
			if !now.needed() && random.IntN(4) > 0 {
				now = Record{}
			}
		}
	}
}
