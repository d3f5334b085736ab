package acl

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-jose/go-jose/v4"
	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

type keySet struct {
	Keys []signingKey `tf:"keys"`
	PEMs []string     `tf:"pem_keys"`
}

type signingKey struct {
	ID        string `json:"kid" tf:"key_id"`
	Type      string `json:"kty" tf:"key_type"`
	Use       string `json:"use" tf:"key_use"`
	Algorithm string `json:"alg" tf:"algorithm"`
	Modulus   string `json:"n" tf:"modulus"`
	Exponent  string `json:"e" tf:"exponent"`
	Curve     string `json:"crv" tf:"curve"`
	X         string `json:"x" tf:"x"`
}

func signingKeys() *schema.Resource {
	return crud.Query[keySet]{
		Kind: "the signing keys",
		Description: "Reads the public keys that verify the cluster's workload identities, as Vault or a cloud " +
			"provider needs them. It needs no token.",
		Schema: attr.Results(attr.Schema{
			"keys": attr.Blocks("The keys as JSON Web Keys, sorted by ID.", attr.Schema{
				"key_id":    attr.String("The key's ID."),
				"key_type":  attr.String("The kind of key: `RSA` or `OKP`."),
				"key_use":   attr.String("What the key is for: `sig`."),
				"algorithm": attr.String("The signature algorithm, such as `RS256`."),
				"modulus":   attr.String("An RSA key's modulus, in base64url."),
				"exponent":  attr.String("An RSA key's exponent, in base64url."),
				"curve":     attr.String("An OKP key's curve, such as `Ed25519`."),
				"x":         attr.String("An OKP key's public value, in base64url."),
			}),
			"pem_keys": attr.StringList("The same keys as PEM text, in the same order."),
		}),
		Read: func(ctx context.Context, c *client.Client, result keySet) (keySet, error) {
			var published struct{ Keys []signingKey }
			if err := c.Get(ctx, "/.well-known/jwks.json", &published, client.Token("")); err != nil {
				return result, err
			}
			result.Keys = published.Keys
			slices.SortFunc(result.Keys, func(a, b signingKey) int { return strings.Compare(a.ID, b.ID) })
			for _, key := range result.Keys {
				text, err := key.asPEM()
				if err != nil {
					return result, fmt.Errorf("the key %q is of no known form: %w", key.ID, err)
				}
				result.PEMs = append(result.PEMs, text)
			}
			return result, nil
		},
	}.Build()
}

func (k signingKey) asPEM() (string, error) {
	var key jose.JSONWebKey
	encoded, err := json.Marshal(k)
	if err == nil {
		err = key.UnmarshalJSON(encoded)
	}
	if err != nil {
		return "", err
	}
	der, err := x509.MarshalPKIXPublicKey(key.Key)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})), err
}

type introduction struct {
	NodeName string `tf:"node_name"`
	NodePool string `tf:"node_pool"`
	TTL      string `tf:"ttl"`
	JWT      string `tf:"jwt"`
}

func introToken() *schema.Resource {
	const since = "1.11.0"
	return crud.Query[introduction]{
		Kind: "a node introduction token",
		Description: "Makes a short-lived token with which a new client may join the cluster. Every call returns " +
			"another one. Needs Nomad 1.11.",
		Schema: attr.Schema{
			"node_name": attr.String("The only node name that may use the token. Unset allows any."),
			"node_pool": attr.String("The node pool that the client must join: `default` when unset."),
			"ttl":       attr.Duration("How long the token lasts, such as `10m`. The servers' settings give the default and the limit."),
			"jwt":       attr.String("The token, for the client's `-client-intro-token` flag.", attr.Computed, attr.Sensitive),
		},
		Read: func(ctx context.Context, c *client.Client, result introduction) (introduction, error) {
			request := api.ACLIdentityClientIntroductionTokenRequest{
				NodeName: result.NodeName, NodePool: result.NodePool, TTL: attr.ParseDuration(result.TTL),
			}
			var reply api.ACLIdentityClientIntroductionTokenResponse
			err := c.Put(ctx, "/v1/acl/identity/client-introduction-token", request, &reply)
			if client.HasStatus(err, http.StatusNotFound) {
				err = cmp.Or(c.Require(ctx, since, "that"), fmt.Errorf("that needs Nomad %s or newer: %w", since, err))
			}
			result.JWT = reply.JWT
			return result, err
		},
	}.Build()
}
