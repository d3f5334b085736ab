package plan

import (
	"slices"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
)

func TestTheRevertOfAFailedRolloutIsNoOutsideChange(t *testing.T) {
	for name, c := range map[string]struct {
		// releases are the job's versions from the oldest on, and the stack's is at index 1.
		releases []string
		record   Record
		want     uint64
	}{
		"reverted after a failure":    {[]string{"a", "b", "a"}, Record{Pending: true}, 2},
		"reverted, and then mended":   {[]string{"a", "b", "a", "c"}, Record{Pending: true}, 2},
		"canaries given up":           {[]string{"a", "b", "a"}, Record{GivenUp: true}, 2},
		"mended after a failure":      {[]string{"a", "b", "c"}, Record{Pending: true}, 1},
		"reverted although it worked": {[]string{"a", "b", "a"}, Record{}, 1},
	} {
		var versions []*document.Stored
		for i, release := range c.releases {
			versions = append(versions, &document.Stored{Job: &api.Job{JobModifyIndex: new(uint64(i))}, Document: document.Object{"Name": release}})
		}
		slices.Reverse(versions)
		c.record.Index = 1
		require.Equal(t, c.want, *Prior{Record: c.record}.LeftBehind(versions).JobModifyIndex, name)
		require.Nil(t, Prior{Record: c.record}.LeftBehind(versions[:1]), name)
	}
}
