package nomadjob

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/fake"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
)

const register = "PUT /v1/jobs"

var (
	accepted = fake.Reply{Body: `{"JobModifyIndex": 20}`}
	conflict = fake.Reply{Status: http.StatusInternalServerError, Body: "Enforcing job modify index 10: job exists with conflicting job modify index: 15"}
	invalid  = fake.Reply{Status: http.StatusInternalServerError, Body: `Invalid health check given: "swordfish"`}
	lost     = fake.Reply{Lost: true}
)

func request() Request { return Request{Job: document.Object{"ID": "web"}} }

func TestARegisterNamesTheVersionThatWasSeen(t *testing.T) {
	job, nomad := web(t, client.Settings{}, fake.Replies{register: {accepted}})
	overriding := request()
	overriding.PolicyOverride = true
	multiregion := request()
	multiregion.Job.Ensure("Multiregion")
	for i, c := range []struct {
		request Request
		seen    *document.Stored
		want    string
	}{
		{request(), nil, `{"Job": {"ID": "web"}, "EnforceIndex": true}`},
		{overriding, versionAt(0, 10), `{"Job": {"ID": "web"}, "EnforceIndex": true, "JobModifyIndex": 10, "PolicyOverride": true}`},
		{multiregion, versionAt(0, 10), `{"Job": {"ID": "web", "Multiregion": {}}}`},
	} {
		index, err := job.Register(t.Context(), c.request, c.seen)
		require.NoError(t, err)
		assert.EqualValues(t, 20, index)
		assert.JSONEq(t, c.want, nomad.Requests(register)[i].Body)
	}
}

func TestAFailedRegisterSaysWhetherNomadMayHaveTheJob(t *testing.T) {
	for name, c := range map[string]struct {
		replies           []fake.Reply
		conflict, inDoubt bool
	}{
		"refused":                   {replies: []fake.Reply{invalid}},
		"somebody was faster":       {replies: []fake.Reply{conflict}, conflict: true},
		"a conflict after no reply": {replies: []fake.Reply{lost, conflict}, conflict: true, inDoubt: true},
		"never a reply":             {replies: []fake.Reply{lost}, inDoubt: true},
	} {
		retries := time.Duration(len(c.replies) - 1)
		job, _ := web(t, client.Settings{RetryTimeout: retries * time.Minute}, fake.Replies{register: c.replies})
		_, err := job.Register(t.Context(), request(), versionAt(0, 10))
		require.Error(t, err, name)
		assert.Equal(t, c.conflict, errors.Is(err, ErrConflict), name)
		assert.Equal(t, c.inDoubt, errors.Is(err, ErrMaybeRegistered), name)
	}
}

func TestARehearsalPassesWhereOnlyItsIndexIsRefused(t *testing.T) {
	job, nomad := web(t, client.Settings{}, fake.Replies{register: {conflict, invalid}})
	require.NoError(t, job.Rehearse(t.Context(), request()))
	require.ErrorContains(t, job.Rehearse(t.Context(), request()), "Invalid health check")
	assert.JSONEq(t, `{"Job": {"ID": "web"}, "EnforceIndex": true, "JobModifyIndex": 1}`, nomad.Requests(register)[0].Body)
}

func TestNomadsErrorsAndWarningsQuoteNoSecret(t *testing.T) {
	warned := fake.Reply{Body: `{"Warnings": "2 warnings:\n\n* cron is deprecated\n* swordfish is odd\n"}`}
	job, _ := web(t, client.Settings{}, fake.Replies{register: {invalid, warned}})
	ctx, h := fake.WithHost(t.Context(), "swordfish")
	_, err := job.Register(ctx, request(), nil)
	require.ErrorContains(t, err, `Invalid health check given: "[secret]"`)
	_, err = job.Register(ctx, request(), nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"Nomad warns: cron is deprecated", "Nomad warns: [secret] is odd"}, h.Warnings)
}

func TestALegacyTokenGoesOnlyToAServerThatHasItsField(t *testing.T) {
	job, nomad := web(t, client.Settings{ConsulToken: "of-provider", VaultToken: "of-provider"}, fake.Replies{
		register: {accepted}, "PUT /v1/jobs/parse": fake.OK(`{"ID": "empty", "VaultToken": null}`),
	})
	ctx, h := fake.WithHost(t.Context())
	own := request()
	own.VaultToken = "of-job"
	for i, c := range []struct {
		request Request
		want    string
	}{{request(), "of-provider"}, {own, "of-job"}} {
		_, err := job.Register(ctx, c.request, nil)
		require.NoError(t, err)
		assert.JSONEq(t, `{"Job": {"ID": "web", "VaultToken": "`+c.want+`"}, "EnforceIndex": true}`, nomad.Requests(register)[i].Body)
		assert.Nil(t, c.request.Job.Get("VaultToken"), "the caller's job, which is compared and stored, stays without it")
	}
	require.Len(t, h.Warnings, 1)
	assert.Contains(t, h.Warnings[0], "consulToken is not sent")
}

func TestGlobalIsRefusedThroughAnAgentOfAnotherRegion(t *testing.T) {
	for name, c := range map[string]struct {
		regions string
		leaders []string
		refused bool
	}{
		"the only region": {regions: `["global"]`},
		"the agent's own": {regions: `["eu", "global"]`, leaders: []string{`"a"`, `"a"`}},
		"another region":  {regions: `["eu", "global"]`, leaders: []string{`"a"`, `"b"`}, refused: true},
		"no such region":  {regions: `["eu"]`, refused: true},
	} {
		job, nomad := web(t, client.Settings{Region: "global"}, fake.Replies{
			register: {accepted}, "GET /v1/regions": fake.OK(c.regions), "GET /v1/status/leader": fake.OK(c.leaders...),
		})
		_, err := job.Register(t.Context(), request(), nil)
		assert.Equal(t, c.refused, err != nil, name)
		assert.Equal(t, c.refused, len(nomad.Requests(register)) == 0, name)
	}
}
