package nomadjob

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/fake"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
)

func web(t *testing.T, settings client.Settings, replies fake.Replies) (Job, *fake.Nomad) {
	nomad := fake.NewNomad(t, settings, replies)
	return Job{Client: nomad.Client, ID: "web", Namespace: "apps"}, nomad
}

func versionAt(number, index uint64) *document.Stored {
	return &document.Stored{Job: &api.Job{Version: &number, JobModifyIndex: &index, CreateIndex: new(uint64(5))}}
}

// history is the list of a job's versions, given their indexes from the oldest on.
func history(indexes ...uint64) []fake.Reply {
	var versions []string
	for number := len(indexes) - 1; number >= 0; number-- {
		versions = append(versions, fmt.Sprintf(`{"ID": "web", "CreateIndex": 5, "Version": %d, "JobModifyIndex": %d}`, number, indexes[number]))
	}
	return fake.OK(`{"Versions": [` + strings.Join(versions, ",") + "]}")
}

func TestAnIDThatNoURLReachesIsRefused(t *testing.T) {
	for _, id := range []string{"web", "a/b?c#d%2Fe@ü", "versions", "a/versions/b", "a/subversions", "..."} {
		assert.NoError(t, CheckID(id), id)
	}
	for _, id := range []string{".", "..", "a/versions", "a/periodic/force", "a/tag", strings.Repeat("a", maxID+1)} {
		assert.ErrorContains(t, CheckID(id), "choose", "%.20s", id)
	}
}

func TestOnlyNomadsOwnAnswerMeansThatAJobIsMissing(t *testing.T) {
	job, nomad := web(t, client.Settings{}, fake.Replies{"GET /v1/job/web": {
		{Status: http.StatusNotFound, Body: "job not found"},
		{Status: http.StatusNotFound, Body: "404 page not found"},
		{Body: `{"status": "ok"}`},
	}})
	job.Region = "west"
	found, err := job.Find(t.Context())
	require.NoError(t, err)
	require.Nil(t, found)
	_, err = job.Find(t.Context())
	require.Error(t, err)
	_, err = job.Find(t.Context())
	require.ErrorContains(t, err, "something that is not a job")

	scope := nomad.Requests("GET /v1/job/web")[0].Query
	assert.Equal(t, "apps", scope.Get("namespace"))
	assert.Equal(t, "west", scope.Get("region"))
}

func TestDescendantsGoByTheirParentAndNotByTheirName(t *testing.T) {
	job, _ := web(t, client.Settings{}, fake.Replies{"GET /v1/jobs": fake.OK(`[
		{"ID": "web/dispatch-1", "ParentID": "web"}, {"ID": "web/dispatch-1/periodic-2", "ParentID": "web/dispatch-1"},
		{"ID": "web/other"}, {"ID": "web/other/dispatch-3", "ParentID": "web/other"}]`)})
	found, err := job.Descendants(t.Context())
	require.NoError(t, err)
	require.Len(t, found, 2)
	assert.Equal(t, "web/dispatch-1/periodic-2", found[1].ID)
}

func TestWhichVersionARegisterHasMade(t *testing.T) {
	const answered = 20
	for name, c := range map[string]struct {
		indexes []uint64
		// want is the version's index, or zero for none.
		want uint64
	}{
		"the latest":                   {[]uint64{10, answered}, answered},
		"an equal job makes none":      {[]uint64{10}, 10},
		"another has followed":         {[]uint64{10, answered, 30}, answered},
		"none, and another followed":   {[]uint64{10, 30}, 10},
		"Nomad has dropped it already": {[]uint64{10, 15, 30}, 0},
	} {
		job, _ := web(t, client.Settings{}, fake.Replies{"GET /v1/job/web/versions": history(c.indexes...)})
		last := len(c.indexes) - 1
		version, err := job.Version(t.Context(), answered, versionAt(0, 10), versionAt(uint64(last), c.indexes[last]))
		require.NoError(t, err, name)
		var got uint64
		if version != nil {
			got = *version.JobModifyIndex
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestATagIsTakenFromEachVersionThatHasIt(t *testing.T) {
	const untag = "DELETE /v1/job/web/versions/good/tag"
	job, nomad := web(t, client.Settings{}, fake.Replies{untag: {
		{Body: "{}"},
		{Status: http.StatusInternalServerError, Body: `tag "good" not found on job "web"`},
		{Status: http.StatusInternalServerError, Body: "a fault"},
	}})
	require.NoError(t, job.Untag(t.Context(), "good", 2), "a tag that is gone already is no failure")
	require.Len(t, nomad.Requests(untag), 2)
	require.ErrorContains(t, job.Untag(t.Context(), "good", 1), `the tag "good" cannot be taken`)
}
