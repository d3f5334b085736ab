package examples

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// identityProvider serves a key, and signs with it a JWT for a member of a group.
func identityProvider(t *testing.T) (url string, sign func(group string) string) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: key.Public()}}})
	}))
	t.Cleanup(server.Close)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: key}, nil)
	require.NoError(t, err)
	return server.URL, func(group string) string {
		token, err := jwt.Signed(signer).Claims(map[string]any{
			"iss": server.URL, "aud": "nomad", "groups": []string{group},
			"iat": time.Now().Unix(), "exp": time.Now().Add(time.Hour).Unix(),
		}).Serialize()
		require.NoError(t, err)
		return token
	}
}

func TestTeamOnboarding(t *testing.T) {
	t.Parallel()
	s, nomad := open(t, "team-onboarding"), harness.Nomad(t).API
	issuer, sign := identityProvider(t)
	s.Run("config", "set-all", "--secret", "registryPassword=hunter2",
		"--plaintext", "team=payments", "--plaintext", "issuer="+issuer, "--plaintext", "jwksUrl="+issuer+"/keys")
	s.Up()
	require.NotContains(t, s.StateText(), "hunter2")

	_, _, err := nomad.ACLAuth().Login(&api.ACLLoginRequest{AuthMethodName: "payments-jwt", LoginToken: sign("search")}, nil)
	require.ErrorContains(t, err, "no role or policy bindings matched")
	member, _, err := nomad.ACLAuth().Login(&api.ACLLoginRequest{AuthMethodName: "payments-jwt", LoginToken: sign("payments")}, nil)
	require.NoError(t, err)

	asMember := &api.QueryOptions{AuthToken: member.SecretID, Namespace: "payments"}
	shared, _, err := nomad.Variables().Read("nomad/jobs", asMember)
	require.NoError(t, err)
	require.Equal(t, "hunter2", shared.Items["registry_password"])
	_, _, err = nomad.NodePools().Info("payments", asMember)
	require.NoError(t, err)
	_, _, err = nomad.Jobs().List(&api.QueryOptions{AuthToken: member.SecretID, Namespace: "default"})
	require.ErrorContains(t, err, "403")

	s.Steady("--refresh")
	s.Destroy()
	_, _, err = nomad.Namespaces().Info("payments", nil)
	require.ErrorContains(t, err, "404")
}
