package acl

import (
	"encoding/json"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/fake"
)

func TestARedactedSecretIsNeverWrittenBack(t *testing.T) {
	const path = authMethodEndpoint + "/sso"
	const stored = `{"Name": "sso", "MaxTokenTTL": "1h0m0s", "Config": {"OIDCClientID": "id", "OIDCClientSecret": "redacted"}}`
	imported := authConfig{ClientID: "id"}
	for name, c := range map[string]struct {
		prior, want authConfig
		refused     bool
		// secret is the one that is sent. It is nil if no config is.
		secret *string
	}{
		"the config stays":         {prior: imported, want: imported},
		"changed with no secret":   {prior: imported, want: authConfig{ClientID: "other"}, refused: true},
		"changed with a secret":    {prior: imported, want: authConfig{ClientID: "other", ClientSecret: "new"}, secret: new("new")},
		"a write-only one":         {prior: imported, want: authConfig{ClientID: "id", ClientSecretWO: "new", ClientSecretVersion: 1}, secret: new("new")},
		"a plain one is dropped":   {prior: authConfig{ClientID: "id", ClientSecret: "old"}, want: imported, secret: new("")},
		"a write-only one is gone": {prior: authConfig{ClientID: "id", ClientSecretVersion: 1}, want: imported, secret: new("")},
	} {
		t.Run(name, func(t *testing.T) {
			nomad := fake.NewNomad(t, client.Settings{}, fake.Replies{"GET " + path: fake.OK(stored), "PUT " + path: fake.OK("{}")})
			err := updateAuthMethod(t.Context(), nomad.Client, "sso",
				authMethod{Name: "sso", MaxTokenTTL: "1h", Config: &c.prior}, authMethod{Name: "sso", MaxTokenTTL: "2h", Config: &c.want})
			writes := nomad.Requests("PUT " + path)
			if c.refused {
				require.ErrorContains(t, err, "set config.oidcClientSecret to the real value")
				require.Empty(t, writes)
				return
			}
			require.NoError(t, err)
			var sent api.ACLAuthMethod
			require.NoError(t, json.Unmarshal([]byte(writes[0].Body), &sent))
			assert.Equal(t, "2h0m0s", sent.MaxTokenTTL.String())
			if c.secret == nil {
				assert.Nil(t, sent.Config)
			} else {
				assert.Equal(t, *c.secret, sent.Config.OIDCClientSecret)
			}
		})
	}
}

func TestAReadRestoresOnlyTheSecretsThatNomadStillHas(t *testing.T) {
	withKey := func(secret string, key privateKey) *authConfig {
		return &authConfig{ClientSecret: secret, Assertion: &assertion{PrivateKey: &key}}
	}
	known := withKey("known", privateKey{PemKeyVersion: 3})
	for name, c := range map[string]struct{ live, known, want *authConfig }{
		"both":            {withKey(redacted, privateKey{PemKey: redacted}), known, known},
		"removed outside": {withKey("", privateKey{}), known, withKey("", privateKey{})},
		"imported":        {withKey(redacted, privateKey{PemKey: redacted}), nil, withKey("", privateKey{})},
	} {
		c.live.restoreSecrets(c.known)
		assert.Equal(t, c.want, c.live, name)
	}
}

func TestWhatNomadFilledIntoAnAssertionStaysUntilItsCauseChanges(t *testing.T) {
	config := func(url string, a assertion) *authConfig { return &authConfig{DiscoveryURL: url, Assertion: &a} }
	filled := assertion{KeySource: "nomad", KeyAlgorithm: "RS256", Audience: []string{"issuer"}}
	for name, c := range map[string]struct {
		want *authConfig
		// declared is what the update treats as the old program's, and so removes.
		declared assertion
	}{
		"nothing changes":    {config("issuer", assertion{KeySource: "nomad"}), assertion{KeySource: "nomad"}},
		"another issuer":     {config("other", assertion{KeySource: "nomad"}), assertion{KeySource: "nomad", Audience: filled.Audience}},
		"another key source": {config("issuer", assertion{KeySource: "client_secret"}), assertion{KeySource: "nomad", KeyAlgorithm: "RS256"}},
	} {
		prior := config("issuer", filled)
		prior.forgetUndeclared(c.want)
		assert.Equal(t, c.declared, *prior.Assertion, name)
	}
}
