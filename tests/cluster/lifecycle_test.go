package cluster

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func form(properties, live string) harness.Form {
	return harness.Form{Properties: properties, Live: live}
}

func TestLifecycleThroughTheCLI(t *testing.T) {
	t.Parallel()
	runLifecycle(t, nomad(t), slices.Concat(clusterSubjects, aclSubjects, recentSubjects))
}

func TestLifecycleOnOldNomad(t *testing.T) {
	t.Parallel()
	runLifecycle(t, oldNomad(t), slices.Concat(clusterSubjects, aclSubjects))
}

func runLifecycle(t *testing.T, c *harness.Cluster, subjects []harness.Subject) {
	name, fill := texts(c)
	c.Put(t, "/v1/namespace", fill(`{Name: NAME-home}`))
	for _, policy := range []string{"-a", "-b"} {
		c.Put(t, "/v1/acl/policy/"+name+policy, fill(`{Name: NAME`+policy+`, Rules: 'node { policy = "read" }'}`))
		c.Put(t, "/v1/acl/auth-method", fill(`{Name: NAME`+policy+`, Type: JWT, TokenLocality: local, MaxTokenTTL: 1h,
 Config: {JWTValidationPubKeys: [KEY]}}`))
	}
	role := c.Put(t, "/v1/acl/role", fill(`{Name: NAME-held, Policies: [{Name: NAME-a}]}`))["ID"].(string)
	// Nomad reads a key's files when the auth method is written.
	dir := t.TempDir()
	for file, text := range map[string]string{"key.pem": privateKey(), "cert.pem": certificate()} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(must(strconv.Unquote(text))), 0o600))
	}
	for i := range subjects {
		s := &subjects[i]
		for _, text := range []*string{&s.Created.Properties, &s.Created.Live, &s.Updated.Properties, &s.Updated.Live} {
			*text = fill(strings.NewReplacer("ROLE", role, "DIR", dir).Replace(*text))
		}
	}
	var firstSecret any
	isKeyFiles := func(s harness.Subject) bool { return s.Name == "keyFiles" }
	harness.Lifecycle{
		Cluster: c, Subjects: subjects,
		Created: func(s *harness.Stack) {
			token := s.Resource("token")
			firstSecret = c.Get(t, "/v1/acl/token/"+token.ID)["SecretID"]
			harness.RequireHolds(t, token.Outputs, fill(`{accessorId: `+token.ID+`, expirationTtl: 1h, expired: false,
 roles: [{name: NAME-held}]}`))
			require.True(t, harness.IsSecret(token.Outputs["secretId"]))
			require.Regexp(t, `^shortToken-\w{7}$`, s.Resource("shortToken").Outputs["name"])
		},
		Updated: func(s *harness.Stack) {
			require.Equal(t, firstSecret, c.Get(t, "/v1/acl/token/"+s.Resource("token").ID)["SecretID"])
			require.False(t, c.Has(t, "/v1/acl/auth-method/"+name+"-first"), "a rename left the old auth method")
			require.False(t, c.Has(t, "/v1/var/"+name+"/from"), "a move left the old variable")
			if files := "/v1/acl/auth-method/" + name + "-files"; slices.ContainsFunc(subjects, isKeyFiles) {
				c.RequireLive(t, files, `Config: {OIDCClientAssertion: {KeyAlgorithm: RS512, Audience: [idp]}}`)
			}
			require.NotRegexp(t, `hush-|RSA PRIVATE|redacted|`+firstSecret.(string), s.StateText())
		},
		Imported: func(s *harness.Stack) {
			secret := c.Get(t, "/v1/acl/token/"+s.Resource("token").ID)["SecretID"].(string)
			require.NotRegexp(t, `hush-|redacted|`+secret, s.StateText())
		},
	}.Run(t)
}
