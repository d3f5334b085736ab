package holders

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

const index = 7

var (
	maker, first, second = host.Holder{Mark: "maker"}, host.Holder{Mark: "first"}, host.Holder{Mark: "second"}
	imported             = host.Holder{Name: "imported"}
	shared               = record{}.joined(adopter{Holder: first}, index)
	takenOver            = record{}.joined(adopter{first, true}, index)
)

func TestWhatADeleteDoes(t *testing.T) {
	for name, it := range map[string]struct {
		record      record
		leaver      host.Holder
		createIndex uint64
		successors  []host.Holder
		stays, kept bool
	}{
		"the maker goes first":               {record: shared, leaver: maker, stays: true},
		"a maker without a mark goes first":  {record: shared, leaver: imported, stays: true},
		"the adopter goes first":             {record: shared, leaver: first, stays: true},
		"one of three goes":                  {record: shared.joined(adopter{Holder: second}, index), leaver: first, stays: true, kept: true},
		"who took over deletes":              {record: takenOver, leaver: first},
		"who was taken over from does not":   {record: takenOver, leaver: maker, stays: true},
		"a takeover spares other adopters":   {record: takenOver.joined(adopter{Holder: second}, index), leaver: first, stays: true, kept: true},
		"an old record counts for nothing":   {record: shared, leaver: maker, createIndex: index + 1},
		"an adopter leaves a newer object":   {record: shared, leaver: first, createIndex: index + 1, stays: true},
		"an import takes the maker's place":  {record: shared, leaver: maker, successors: []host.Holder{imported}, stays: true, kept: true},
		"a rename leaves no record":          {record: shared, leaver: maker, successors: []host.Holder{first}, stays: true},
		"a successor outranks an old record": {record: shared, leaver: maker, createIndex: index + 1, successors: []host.Holder{second}, stays: true},
	} {
		after, stays := it.record.left(it.leaver, max(it.createIndex, index), it.successors)
		assert.Equal(t, it.stays, stays, name)
		assert.Equal(t, it.kept, after.needed(), name)
	}
}

func TestAnAdoptionDropsTheRecordOfAnEarlierObject(t *testing.T) {
	assert.Equal(t, record{CreateIndex: index + 1, Earlier: true, Adopters: []adopter{{Holder: second}}},
		shared.joined(adopter{Holder: second}, index+1))
}

// Any step may be killed after its write, and is then repeated. A record that is no longer needed may stay.
func TestOnlyTheLastHolderDeletes(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, seed))
		holders, now := []host.Holder{maker}, record{}
		for step := 0; len(holders) > 0; step++ {
			repeats := 1 + random.IntN(2)
			if step < 12 && random.IntN(2) == 0 {
				holders = append(holders, host.Holder{Mark: fmt.Sprint(step)})
				for range repeats {
					now = now.joined(adopter{Holder: holders[len(holders)-1]}, index)
				}
				continue
			}
			i := random.IntN(len(holders))
			for range repeats {
				after, stays := now.left(holders[i], index, nil)
				require.Equal(t, len(holders) > 1, stays, "seed %d, step %d", seed, step)
				if stays {
					now = after
				}
			}
			if holders = slices.Delete(holders, i, i+1); !now.needed() && random.IntN(4) > 0 {
				now = record{}
			}
		}
	}
}
