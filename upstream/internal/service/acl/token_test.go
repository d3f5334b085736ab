package acl

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/direct"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/fake"
)

const someID = "11111111-2222-3333-4444-555555555555"

// planned returns the change from stored attributes to properties. It allows no request.
func planned(t *testing.T, r *schema.Resource, stored map[string]string, properties string) *terraform.InstanceDiff {
	state := &terraform.InstanceState{ID: someID, Attributes: stored}
	diff, err := direct.Plan(t, r, fake.NewNomad(t, client.Settings{}, nil).Client, state, properties)
	require.NoError(t, err, properties)
	return diff
}

func TestBadInputFailsThePlan(t *testing.T) {
	c := fake.NewNomad(t, client.Settings{}, nil).Client
	token, rule := tokenResource().Resource, bindingRuleResource().Resource
	for _, bad := range []struct {
		resource         *schema.Resource
		properties, want string
	}{
		{token, "type: client, policies: []", "needs at least one policy or role"},
		{token, "type: management, role: [{id: " + someID + "}]", "takes no policies or roles"},
		{token, "type: management, accessor_id: " + someID + ", secret_id: " + someID, "only Nomad may choose the IDs"},
		{rule, "auth_method: m, bind_type: role", "set bindName to the name of the role"},
		{rule, "auth_method: m, bind_type: management, bind_name: hush", "remove bindName"},
		{bootstrapResource(), "bootstrap_token: hush", "must be a UUID"},
	} {
		err := direct.Refusal(t, bad.resource, c, bad.properties)
		require.ErrorContains(t, err, bad.want)
		assert.NotContains(t, err.Error(), "hush")
	}
}

func TestWhatReplacesATokenOrARule(t *testing.T) {
	token := func(kind, expired string) map[string]string {
		stored := map[string]string{"type": kind, "global": "false", "expiration_ttl": "0s", "accessor_id": someID, "secret_id": someID}
		if expired != "" {
			stored["expired"] = expired
		}
		return stored
	}
	tokens := tokenResource().Resource
	assert.True(t, planned(t, tokens, token("management", "true"), "type: management").RequiresNew())
	assert.False(t, planned(t, tokens, token("management", "false"), "type: management").RequiresNew())
	assert.NotContains(t, planned(t, tokens, token("management", ""), "type: management").Attributes, "expired", "pulumi-nomad stored no such output")
	assert.False(t, planned(t, tokens, token("client", "false"), "type: client").RequiresNew(), "a token that has lost its only role may stay")

	rules, rule := bindingRuleResource().Resource, map[string]string{"auth_method": "m", "bind_type": "role", "bind_name": "ops"}
	assert.True(t, planned(t, rules, rule, "auth_method: m, bind_type: management").RequiresNew())
	assert.False(t, planned(t, rules, rule, "auth_method: m, bind_type: policy, bind_name: ops").RequiresNew())
}

func TestATokenHasExpiredOnlyAfterItsEnd(t *testing.T) {
	end := time.Date(2030, 1, 2, 15, 0, 0, 0, time.FixedZone("east", 3600))
	expiring := api.ACLToken{ExpirationTime: &end}
	assert.Equal(t, "2030-01-02T14:00:00Z", tokenFromAPI(expiring, end).ExpirationTime)
	assert.False(t, tokenFromAPI(expiring, end).Expired)
	assert.True(t, tokenFromAPI(expiring, end.Add(time.Second)).Expired)
	assert.False(t, tokenFromAPI(api.ACLToken{ExpirationTime: &time.Time{}}, end).Expired)
}

func TestACreateOnlyNamesTheTokensThatMayBeLeftOver(t *testing.T) {
	nomad := fake.NewNomad(t, client.Settings{}, fake.Replies{"GET " + tokensEndpoint: fake.OK(`[
		{"AccessorID": "unfinished", "Name": "being created X by another"}, {"AccessorID": "equal", "Name": "ci", "Type": "management"},
		{"AccessorID": "lesser", "Name": "ci", "Type": "client"}, {"AccessorID": "other", "Name": "ops", "Type": "management"}]`)})
	kind := unnamedToken()
	kind.grantsTheSame = func(_ context.Context, listed jsonObject) bool { return listed.text("Type") == managementType }
	ctx, h := fake.WithHost(t.Context())
	require.NoError(t, kind.clearLeftovers(ctx, nomad.Client, "ci"))
	require.Len(t, h.Warnings, 2)
	assert.Contains(t, h.Warnings[0], "making the ACL token unfinished.")
	assert.Contains(t, h.Warnings[1], "an equal ACL token already: equal.")
}

func TestWhenABootstrapMayHaveHappened(t *testing.T) {
	unknown := fake.Reply{Status: http.StatusForbidden, Body: "Permission denied"}
	self := func(kind string) fake.Reply {
		return fake.Reply{Body: `{"AccessorID": "first", "SecretID": "` + someID + `", "Type": "` + kind + `"}`}
	}
	done := fake.Refuse(http.StatusBadRequest, "ACL bootstrap already done (reset index: 7)")
	for name, c := range map[string]struct {
		self, bootstrap []fake.Reply
		failure         string
		inDoubt         bool
	}{
		"a new cluster":       {self: []fake.Reply{unknown}, bootstrap: []fake.Reply{self("management")}},
		"with this token":     {self: []fake.Reply{self("management")}},
		"with another token":  {self: []fake.Reply{unknown}, bootstrap: done, failure: "already bootstrapped"},
		"only a client token": {self: []fake.Reply{self("client")}, bootstrap: done, failure: "already bootstrapped"},
		"the reply is lost":   {self: []fake.Reply{unknown, self("management")}, bootstrap: []fake.Reply{{Lost: true}}},
		"ACLs are off":        {self: []fake.Reply{unknown}, bootstrap: fake.Refuse(http.StatusBadRequest, "ACL support disabled"), failure: "ACL"},
		"a gateway fails":     {self: []fake.Reply{unknown}, bootstrap: fake.Refuse(http.StatusBadGateway, "no backend"), failure: "502", inDoubt: true},
	} {
		nomad := fake.NewNomad(t, client.Settings{}, fake.Replies{"GET /v1/acl/token/self": c.self, "PUT /v1/acl/bootstrap": c.bootstrap})
		accessorID, inDoubt, err := bootstrapWith(t.Context(), nomad.Client, someID)
		if c.failure == "" {
			assert.NoError(t, err, name)
			assert.Equal(t, "first", accessorID, name)
			continue
		}
		assert.ErrorContains(t, err, c.failure, name)
		assert.Equal(t, c.inDoubt, inDoubt, name)
	}
}
