package acl

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

func configAttributes() attr.Schema {
	const at = "config.0."
	leeway := func(fault string) *schema.Schema {
		return attr.Duration("The tolerance for "+fault+". Unset or `0s` means Nomad's default.", attr.Default("0s"))
	}
	return attr.Join(attr.WriteOnly(at, "oidc_client_secret", "Nomad's client secret"), attr.Schema{
		"jwt_validation_pub_keys": attr.StringList("PEM public keys that verify a JWT's signature. Set exactly one of "+
			"this, `jwksUrl` and `oidcDiscoveryUrl`.",
			attr.ExactlyOneOf(at+"jwt_validation_pub_keys", at+"jwks_url", at+"oidc_discovery_url")),
		"jwks_url":              attr.String("The URL of the key set that verifies a JWT's signature."),
		"jwks_ca_cert":          attr.String("The PEM CA certificate that `jwksUrl` is checked against."),
		"oidc_discovery_url":    attr.String("The OIDC issuer's URL, without `/.well-known/openid-configuration`."),
		"discovery_ca_pem":      attr.StringList("The PEM CA certificates that `oidcDiscoveryUrl` is checked against."),
		"oidc_client_id":        attr.String("Nomad's client ID at the OIDC provider."),
		"oidc_client_secret":    attr.String("Nomad's client secret at the OIDC provider. Nomad never returns it.", attr.Sensitive),
		"oidc_client_assertion": attr.Block("Has Nomad prove itself with a signed JWT. Needs Nomad 1.10.", assertionAttributes()),
		"oidc_enable_pkce":      attr.Bool("Uses PKCE in the OIDC flow. Needs Nomad 1.10.", attr.Default(false)),
		"oidc_disable_userinfo": attr.Bool("Keeps Nomad from asking the UserInfo endpoint for more claims.", attr.Default(false)),
		"oidc_scopes":           attr.StringList("The OIDC scopes to ask for."),
		"allowed_redirect_uris": attr.StringList("The URIs that an OIDC login may return to."),
		"bound_audiences":       attr.StringList("The audiences of which a login must name one."),
		"bound_issuer":          attr.StringList("The issuers of which a login must come from one."),
		"signing_algs":          attr.StringList("The signature algorithms to accept, such as `RS256`."),
		"expiration_leeway":     leeway("a JWT that has expired"),
		"not_before_leeway":     leeway("a JWT that is not valid yet"),
		"clock_skew_leeway":     leeway("clocks that differ"),
		"claim_mappings":        attr.StringMap("Maps claims to the names that binding rules use as `value.<name>`."),
		"list_claim_mappings":   attr.StringMap("Maps claims that are lists to the names that binding rules use as `list.<name>`."),
		"verbose_logging":       attr.Bool("Has the servers log each login's claims at debug level.", attr.Default(false)),
	})
}

func assertionAttributes() attr.Schema {
	const at = "config.0.oidc_client_assertion.0.private_key.0."
	writeOnlyKey := attr.WriteOnly(at, "pem_key", "The RSA key as PEM text")
	attr.ConflictsWith(at+"pem_key", at+"pem_key_file")(writeOnlyKey["pem_key_wo"])
	return attr.Schema{
		"key_source": attr.String("What signs the assertion: `nomad` for the cluster's own key, `private_key` or "+
			"`client_secret`.", attr.Required, attr.OneOf(string(api.OIDCKeySourceNomad),
			string(api.OIDCKeySourcePrivateKey), string(api.OIDCKeySourceClientSecret))),
		"key_algorithm": attr.String("The signature algorithm: `HS256` for a client secret and otherwise `RS256` when unset.",
			attr.OptionalComputed),
		"audience":      attr.StringList("The assertion's audience: `oidcDiscoveryUrl` when unset.", attr.OptionalComputed),
		"extra_headers": attr.StringMap("More headers for the assertion."),
		"private_key": attr.Block("The key, when `keySource` is `private_key`.", attr.Join(writeOnlyKey, attr.Schema{
			"pem_key": attr.String("The RSA key as PEM text. Nomad never returns it.",
				attr.Sensitive, attr.ConflictsWith(at+"pem_key_file")),
			"pem_key_file": attr.String("The key's absolute path on the Nomad servers."),
			"key_id":       attr.String("The key's ID at the OIDC provider, with `kid` as the `keyIdHeader`."),
			"pem_cert": attr.String("The key's certificate as PEM text, whose thumbprint identifies the key.",
				attr.ConflictsWith(at+"pem_cert_file", at+"key_id")),
			"pem_cert_file": attr.String("The certificate's absolute path on the Nomad servers."),
			"key_id_header": attr.String("The header that identifies the key: `kid`, `x5t`, or `x5t#S256` when unset.",
				attr.Default(string(api.OIDCClientAssertionHeaderX5tS256))),
		})),
	}
}

type authConfig struct {
	PublicKeys          []string          `tf:"jwt_validation_pub_keys"`
	JWKSURL             string            `tf:"jwks_url"`
	JWKSCACert          string            `tf:"jwks_ca_cert"`
	DiscoveryURL        string            `tf:"oidc_discovery_url"`
	DiscoveryCAs        []string          `tf:"discovery_ca_pem"`
	ClientID            string            `tf:"oidc_client_id"`
	ClientSecret        string            `tf:"oidc_client_secret"`
	ClientSecretWO      string            `tf:"oidc_client_secret_wo" from:"program"`
	ClientSecretVersion int               `tf:"oidc_client_secret_wo_version"`
	Assertion           *assertion        `tf:"oidc_client_assertion"`
	EnablePKCE          bool              `tf:"oidc_enable_pkce"`
	DisableUserInfo     bool              `tf:"oidc_disable_userinfo"`
	Scopes              []string          `tf:"oidc_scopes"`
	RedirectURIs        []string          `tf:"allowed_redirect_uris"`
	Audiences           []string          `tf:"bound_audiences"`
	Issuers             []string          `tf:"bound_issuer"`
	SigningAlgs         []string          `tf:"signing_algs"`
	ExpirationLeeway    string            `tf:"expiration_leeway"`
	NotBeforeLeeway     string            `tf:"not_before_leeway"`
	ClockSkewLeeway     string            `tf:"clock_skew_leeway"`
	ClaimMappings       map[string]string `tf:"claim_mappings"`
	ListClaimMappings   map[string]string `tf:"list_claim_mappings"`
	VerboseLogging      bool              `tf:"verbose_logging"`
}

type assertion struct {
	KeySource    api.OIDCClientAssertionKeySource `tf:"key_source"`
	KeyAlgorithm string                           `tf:"key_algorithm" from:"program"`
	Audience     []string                         `tf:"audience" from:"program"`
	ExtraHeaders map[string]string                `tf:"extra_headers"`
	PrivateKey   *privateKey                      `tf:"private_key"`
}

type privateKey struct {
	PemKey        string                             `tf:"pem_key"`
	PemKeyWO      string                             `tf:"pem_key_wo" from:"program"`
	PemKeyVersion int                                `tf:"pem_key_wo_version"`
	PemKeyFile    string                             `tf:"pem_key_file"`
	KeyIDHeader   api.OIDCClientAssertionKeyIDHeader `tf:"key_id_header"`
	KeyID         string                             `tf:"key_id"`
	PemCert       string                             `tf:"pem_cert"`
	PemCertFile   string                             `tf:"pem_cert_file"`
}

func (c *authConfig) toAPI() *api.ACLAuthMethodConfig {
	if c == nil {
		return nil
	}
	sent := &api.ACLAuthMethodConfig{
		JWTValidationPubKeys: c.PublicKeys, JWKSURL: c.JWKSURL, JWKSCACert: c.JWKSCACert,
		OIDCDiscoveryURL: c.DiscoveryURL, DiscoveryCaPem: c.DiscoveryCAs,
		OIDCClientID: c.ClientID, OIDCClientSecret: cmp.Or(c.ClientSecretWO, c.ClientSecret),
		OIDCEnablePKCE: c.EnablePKCE, OIDCDisableUserInfo: c.DisableUserInfo, OIDCScopes: c.Scopes,
		AllowedRedirectURIs: c.RedirectURIs, BoundAudiences: c.Audiences, BoundIssuer: c.Issuers, SigningAlgs: c.SigningAlgs,
		ExpirationLeeway: attr.ParseDuration(c.ExpirationLeeway),
		NotBeforeLeeway:  attr.ParseDuration(c.NotBeforeLeeway),
		ClockSkewLeeway:  attr.ParseDuration(c.ClockSkewLeeway),
		ClaimMappings:    c.ClaimMappings, ListClaimMappings: c.ListClaimMappings, VerboseLogging: c.VerboseLogging,
	}
	if a := c.Assertion; a != nil {
		sent.OIDCClientAssertion = &api.OIDCClientAssertion{
			KeySource: a.KeySource, KeyAlgorithm: a.KeyAlgorithm, Audience: a.Audience, ExtraHeaders: a.ExtraHeaders,
		}
		if k := a.PrivateKey; k != nil {
			sent.OIDCClientAssertion.PrivateKey = &api.OIDCClientAssertionKey{
				PemKey: cmp.Or(k.PemKeyWO, k.PemKey), PemKeyFile: k.PemKeyFile, KeyIDHeader: k.KeyIDHeader, KeyID: k.KeyID,
				PemCert: k.PemCert, PemCertFile: k.PemCertFile,
			}
		}
	}
	return sent
}

func configFromAPI(live *api.ACLAuthMethodConfig) *authConfig {
	if live == nil {
		live = &api.ACLAuthMethodConfig{}
	}
	c := &authConfig{
		PublicKeys: live.JWTValidationPubKeys, JWKSURL: live.JWKSURL, JWKSCACert: live.JWKSCACert,
		DiscoveryURL: live.OIDCDiscoveryURL, DiscoveryCAs: live.DiscoveryCaPem,
		ClientID: live.OIDCClientID, ClientSecret: live.OIDCClientSecret,
		EnablePKCE: live.OIDCEnablePKCE, DisableUserInfo: live.OIDCDisableUserInfo, Scopes: live.OIDCScopes,
		RedirectURIs: live.AllowedRedirectURIs, Audiences: live.BoundAudiences, Issuers: live.BoundIssuer,
		SigningAlgs:      live.SigningAlgs,
		ExpirationLeeway: live.ExpirationLeeway.String(),
		NotBeforeLeeway:  live.NotBeforeLeeway.String(),
		ClockSkewLeeway:  live.ClockSkewLeeway.String(),
		ClaimMappings:    live.ClaimMappings, ListClaimMappings: live.ListClaimMappings, VerboseLogging: live.VerboseLogging,
	}
	if a := live.OIDCClientAssertion; a != nil {
		c.Assertion = &assertion{a.KeySource, a.KeyAlgorithm, a.Audience, a.ExtraHeaders, nil}
		if k := a.PrivateKey; k != nil {
			c.Assertion.PrivateKey = &privateKey{
				PemKey: k.PemKey, PemKeyFile: k.PemKeyFile, KeyIDHeader: k.KeyIDHeader, KeyID: k.KeyID,
				PemCert: k.PemCert, PemCertFile: k.PemCertFile,
			}
		}
	}
	return c
}

// forgetUndeclared drops the assertion's settings that want leaves to Nomad, so that an update keeps
// them as they are there. Those that follow from a changing value stay, and so are filled in anew.
func (c *authConfig) forgetUndeclared(want *authConfig) {
	if c == nil || want == nil || c.Assertion == nil || want.Assertion == nil {
		return
	}
	before, now := c.Assertion, want.Assertion
	if now.KeyAlgorithm == "" && now.KeySource == before.KeySource {
		before.KeyAlgorithm = ""
	}
	followsURL := slices.Equal(before.Audience, []string{c.DiscoveryURL})
	if now.Audience == nil && (!followsURL || want.DiscoveryURL == c.DiscoveryURL) {
		before.Audience = nil
	}
}

// checkVersion is needed because an older Nomad drops these settings without a word.
func (c *authConfig) checkVersion(ctx context.Context, nomad *client.Client) error {
	switch {
	case c != nil && c.Assertion != nil:
		return nomad.Require(ctx, "1.10.0", "oidcClientAssertion")
	case c != nil && c.EnablePKCE:
		return nomad.Require(ctx, "1.10.0", "oidcEnablePkce")
	}
	return nil
}
