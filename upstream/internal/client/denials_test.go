package client

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func deny(w http.ResponseWriter) { http.Error(w, "Permission denied", http.StatusForbidden) }

func TestADenialNamesWhatTheTokenNeeds(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, _ *http.Request) { deny(w) })
	for request, want := range map[string]string{
		"PUT /v1/jobs":              "submit-job (and those",
		"GET /v1/jobs":              `list-jobs in namespace "apps"`,
		"GET /v1/job/dispatch":      `read-job in namespace "apps"`,
		"PUT /v1/job/a/dispatch":    `dispatch-job in namespace "apps"`,
		"DELETE /v1/job/a":          `submit-job in namespace "apps"`,
		"DELETE /v1/var/a/b":        `destroy in namespace "apps"`,
		"GET /v1/node/pool/a":       "node_pool rule with the capability read.",
		"PUT /v1/node/a/drain":      `node { policy = "write" }.`,
		"PUT /v1/acl/policy/a":      "management token",
		"DELETE /v1/volume/host/id": "host-volume-delete",
	} {
		method, path, _ := strings.Cut(request, " ")
		_, err := c.do(t.Context(), c.newRequest(method, path, nil, []Option{Namespace("apps")}), nil)
		assert.True(t, IsForbidden(err), request)
		assert.ErrorContains(t, err, "(Permission denied)")
		assert.ErrorContains(t, err, want)
	}
}

func TestA403ForAnotherReasonIsNotBlamedOnTheToken(t *testing.T) {
	const reason = "Job registration, dispatch, and scale are disabled by the scheduler configuration"
	c := serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, reason, http.StatusForbidden) })
	err := c.Put(t.Context(), "/v1/jobs", nil, nil)
	assert.False(t, IsForbidden(err))
	assert.EqualError(t, err, "Nomad refused: "+reason)
}

func TestOnlyATokenThatHasWorkedIsRetried(t *testing.T) {
	var requests, denials atomic.Int32
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); denials.Add(-1) >= 0 || r.URL.Path == "/v1/forbidden" {
			deny(w)
			return
		}
		_, _ = io.WriteString(w, "{}")
	})
	c.settings.RetryTimeout = time.Minute
	cost := func(deniedAtFirst int32, path string, options ...Option) string {
		requests.Store(0)
		denials.Store(deniedAtFirst)
		err := c.Get(t.Context(), path, nil, options...)
		return fmt.Sprint(requests.Load(), " requests, denied: ", IsForbidden(err))
	}
	assert.Equal(t, "1 requests, denied: false", cost(0, "/v1/regions"))
	assert.Equal(t, "1 requests, denied: true", cost(1, "/v1/a"), "the token has not worked yet")
	assert.Equal(t, "1 requests, denied: false", cost(0, "/v1/a"))
	assert.Equal(t, "5 requests, denied: false", cost(4, "/v1/b"), "a restart")
	assert.Equal(t, "3 requests, denied: false", cost(1, "/v1/c"), "a restart that ends before the token is looked up")
	assert.Equal(t, "3 requests, denied: true", cost(0, "/v1/forbidden"), "a missing capability")
	assert.Equal(t, "1 requests, denied: true", cost(9, "/v1/a", MayBeDenied()))

	c.settings.RetryTimeout = 300 * time.Millisecond
	assert.Contains(t, cost(1000, "/v1/a"), "denied: true", "a revoked token")
	assert.Equal(t, "1 requests, denied: true", cost(1000, "/v1/a"), "it is waited for once")
}

// loginServer exchanges any JWT but those that start with "old" for a token of the same text.
func loginServer(t *testing.T, login Login, expiredToken *atomic.Value) *Client {
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var asked api.ACLLoginRequest
		_ = json.NewDecoder(r.Body).Decode(&asked)
		switch token := r.Header.Get("X-Nomad-Token"); {
		case strings.HasPrefix(asked.LoginToken, "old"):
			http.Error(w, "unable to validate provided token: unable to verify signature of JWT Token: "+
				"invalid expiration time (exp) claim: token is expired", http.StatusUnauthorized)
		case asked.LoginToken != "":
			now := time.Now()
			_ = json.NewEncoder(w).Encode(&api.ACLToken{SecretID: asked.LoginToken, CreateTime: now, ExpirationTime: new(now.Add(time.Hour))})
		case token != expiredToken.Load():
			_, _ = fmt.Fprintf(w, "%q", token)
		case r.URL.Path == "/v1/acl/token/self":
			http.Error(w, "ACL token expired", http.StatusInternalServerError)
		default:
			deny(w)
		}
	})
	c.settings.Login = &login
	return c
}

func tokenInUse(t *testing.T, c *Client) (token string) {
	if err := c.Get(t.Context(), "/v1/x", &token); err != nil {
		return err.Error()
	}
	return token
}

func TestTheEnvironmentStandsInForAnExpiredJWT(t *testing.T) {
	for want, login := range map[string]Login{
		"^setting$":         {JWT: "setting", FreshJWT: "jwt", FreshToken: "token"},
		"^jwt$":             {JWT: "old", FreshJWT: "jwt", FreshToken: "token"},
		"^token$":           {JWT: "old", FreshJWT: "old too", FreshToken: "token"},
		"NOMAD_LOGIN_TOKEN": {JWT: "old"},
		"cannot be read: no such file or directory$": {JWT: "old", FreshJWTFile: filepath.Join(t.TempDir(), "none")},
	} {
		assert.Regexp(t, want, tokenInUse(t, loginServer(t, login, new(atomic.Value))))
	}
}

func TestALongRunLogsInAgain(t *testing.T) {
	file := filepath.Join(t.TempDir(), "jwt")
	renew := func(jwt string) { require.NoError(t, os.WriteFile(file, []byte("\uFEFF"+jwt+"\r\n"), 0o600)) }
	var expiredToken atomic.Value
	c := loginServer(t, Login{JWT: "old", FreshJWTFile: file}, &expiredToken)
	renew("first")
	require.Equal(t, "first", tokenInUse(t, c))

	renew("second")
	c.session.latest.Load().renewAt = time.Now()
	require.Equal(t, "second", tokenInUse(t, c), "half of the token's life is over")

	renew("old by now")
	c.session.latest.Load().renewAt = time.Now()
	require.Equal(t, "second", tokenInUse(t, c), "the token outlives its JWT")

	renew("third")
	expiredToken.Store("second")
	require.Equal(t, "third", tokenInUse(t, c), "the token has expired earlier than our clock says")
}
