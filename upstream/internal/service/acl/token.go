package acl

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

const (
	tokenKind      = "ACL token"
	tokenEndpoint  = "/v1/acl/token"
	tokensEndpoint = "/v1/acl/tokens"
	managementType = "management"
)

func tokenAttributes() attr.Schema {
	const chosen = " Nomad chooses it, unless a client token is given both `accessorId` and `secretId`, which needs Nomad 2."
	return attr.Schema{
		"name": attr.String("A label for the token, which need not be unique.", attr.Label),
		"type": attr.String("`client` for a token limited to its `policies` and `roles`, or `management` for one "+
			"that may do anything.", attr.Required, attr.OneOf("client", managementType)),
		"policies": attr.StringSet("The names of the policies that a client token is granted."),
		"role": attr.BlockSet("The roles that a client token is granted.", attr.Schema{
			"id":   attr.String("The role's ID.", attr.Required, attr.UUID),
			"name": attr.String("The role's name.", attr.Computed),
		}),
		"global": attr.Bool("Makes the token valid in every region.", attr.Replaces, attr.Default(false)),
		"expiration_ttl": attr.Duration("How long the token lasts, such as `8h`. Unset or `0s` means for ever. "+
			"By default Nomad allows from `1m` to `24h`.", attr.Replaces, attr.Default("0s")),
		"accessor_id": attr.String("The token's public ID."+chosen, attr.OptionalComputed, attr.Replaces, attr.UUID,
			attr.RequiredWith("secret_id")),
		"secret_id": attr.String("The token itself, which requests are made with."+chosen, attr.OptionalComputed, attr.Replaces,
			attr.UUID, attr.Sensitive, attr.RequiredWith("accessor_id")),
		"create_time":     attr.String("When the token was made, such as `2030-01-02 15:04:05.9 +0000 UTC`.", attr.Computed),
		"expiration_time": attr.String("When the token expires, in RFC 3339 form. Empty if it never does.", attr.Computed),
		"expired":         attr.Bool("Whether the last refresh found the token expired. The next update replaces it.", attr.Computed),
	}
}

// tokenFacts is what the resource and the data sources name alike.
type tokenFacts struct {
	AccessorID     string   `tf:"accessor_id"`
	SecretID       string   `tf:"secret_id"`
	Name           string   `tf:"name"`
	Type           string   `tf:"type"`
	Policies       []string `tf:"policies"`
	Global         bool     `tf:"global"`
	TTL            string   `tf:"expiration_ttl"`
	CreateTime     string   `tf:"create_time"`
	ExpirationTime string   `tf:"expiration_time"`
}

type token struct {
	tokenFacts
	Roles   []roleLink `tf:"role"`
	Expired bool       `tf:"expired"`
}

type roleLink struct {
	ID   string `tf:"id"`
	Name string `tf:"name"`
}

// toAPI leaves out what cannot change, so that an update repeats the live values.
func (t token) toAPI(name string) *api.ACLToken {
	sent := &api.ACLToken{Name: name, Type: t.Type, Policies: t.Policies}
	for _, link := range t.Roles {
		if link.ID != "" {
			sent.Roles = append(sent.Roles, &api.ACLTokenRoleLink{ID: link.ID})
		}
	}
	return sent
}

func tokenFromAPI(live api.ACLToken, now time.Time) token {
	t := token{tokenFacts: tokenFacts{
		AccessorID: live.AccessorID, SecretID: live.SecretID, Name: live.Name, Type: live.Type,
		Policies: live.Policies, Global: live.Global, TTL: live.ExpirationTTL.String(),
		CreateTime: live.CreateTime.UTC().String(),
	}}
	if end := live.ExpirationTime; end != nil && !end.IsZero() {
		t.ExpirationTime, t.Expired = end.UTC().Format(time.RFC3339), now.After(*end)
	}
	for _, link := range live.Roles {
		t.Roles = append(t.Roles, roleLink(*link))
	}
	return t
}

func unnamedToken() unnamed {
	return unnamed{kind: tokenKind, endpoint: tokenEndpoint, listEndpoint: tokensEndpoint, idField: "AccessorID", labelField: "Name"}
}

func tokenResource() crud.Definition {
	return crud.Resource[token]{
		Traits: host.Traits{Federated: true, Names: crud.NamedBy("accessorId")},

		Kind: tokenKind,
		Description: "An ACL token. Its `secretId` is stored in the stack as a secret. Once a refresh has found " +
			"it expired, the next update replaces it.",
		Schema:     tokenAttributes(),
		Path:       crud.At(tokenEndpoint),
		Existing:   crud.Named(func(t token) string { return t.AccessorID }),
		ImportForm: "the token's accessor ID",
		List:       listTokens(),
		Read: func(ctx context.Context, c *client.Client, id string, _ token) (token, error) {
			live, err := readToken(ctx, c, id)
			if live.Expired {
				host.From(ctx).Info("the token expired at " + live.ExpirationTime + ", so an update replaces it")
			}
			return live, err
		},
		Create: func(ctx context.Context, c *client.Client, want token) (string, error) {
			if want.AccessorID != "" {
				return upload(ctx, c, want)
			}
			kind := unnamedToken()
			kind.grantsTheSame = func(_ context.Context, listed jsonObject) bool {
				return want.Type == managementType && listed.text("Type") == managementType
			}
			return kind.create(ctx, c, want.Name, func(name string) any {
				sent := want.toAPI(name)
				sent.Global, sent.ExpirationTTL = want.Global, attr.ParseDuration(want.TTL)
				return sent
			})
		},
		Update: func(ctx context.Context, c *client.Client, id string, prior, want token) error {
			if err := checkSameSecret(prior, want); err != nil {
				return err
			}
			path := client.Path(tokenEndpoint, id)
			return c.Patch(ctx, path, path, prior.toAPI(prior.Name), want.toAPI(want.Name))
		},
		Delete: crud.DeleteAt[token](tokenEndpoint),
		Plan:   planToken,
	}.Build()
}

func readToken(ctx context.Context, c *client.Client, accessorID string) (token, error) {
	if !isUUID(accessorID) {
		return token{}, errors.New("an accessor ID is a UUID")
	}
	var live api.ACLToken
	err := unnamedToken().read(ctx, c, accessorID, &live)
	return tokenFromAPI(live, c.Now()), err
}

// planToken goes by the last refresh and not by the clock, so that a preview and its update agree.
func planToken(ctx context.Context, _ *client.Client, d *schema.ResourceDiff) error {
	if err := cmp.Or(checkGrants(d), planUpload(ctx, d)); err != nil || d.Id() == "" {
		return err
	}
	if !codec.Prior[token](d).Expired {
		// State from pulumi-nomad lacks the output, which must not count as a change.
		return d.Clear("expired")
	}
	if err := d.SetNew("expired", false); err != nil {
		return err
	}
	return d.ForceNew("expired")
}

// checkGrants passes over a token that does not change, as one that has lost its only role may stay.
func checkGrants(d *schema.ResourceDiff) error {
	config := d.GetRawConfig()
	if config.IsNull() || !d.NewValueKnown("type") || d.Id() != "" && !d.HasChanges("type", "policies", "role") {
		return nil
	}
	var grants int
	for _, name := range []string{"policies", "role"} {
		switch given := config.GetAttr(name); {
		case !given.IsKnown():
			return nil
		case !given.IsNull():
			grants += given.LengthInt()
		}
	}
	switch isManagement := d.Get("type") == managementType; {
	case isManagement && grants > 0:
		return errors.New("a management token may do anything, and takes no policies or roles: remove them")
	case !isManagement && grants == 0:
		return errors.New("a client token needs at least one policy or role")
	}
	return nil
}

type tokenResult struct {
	tokenFacts
	Roles []roleLink `tf:"roles"`
}

func (t token) result() tokenResult { return tokenResult{t.tokenFacts, t.Roles} }

func tokenResults() attr.Schema {
	results := attr.Results(tokenAttributes())
	results["roles"] = results["role"]
	results["accessor_id"].Description = "The token's public ID."
	results["secret_id"].Description = "The token itself, which requests are made with."
	delete(results, "role")
	delete(results, "expired")
	return results
}

func tokenLookup() *schema.Resource {
	return crud.Query[tokenResult]{
		Kind:        tokenKind,
		Description: "Reads one ACL token, its secret included, by its accessor ID.",
		Schema:      attr.Join(tokenResults(), attr.Schema{"accessor_id": attr.String("The token's public ID.", attr.Required)}),
		ID:          func(t tokenResult) string { return t.AccessorID },
		Read: func(ctx context.Context, c *client.Client, args tokenResult) (tokenResult, error) {
			live, err := readToken(ctx, c, args.AccessorID)
			return live.result(), err
		},
	}.Build()
}

type tokens struct {
	Prefix string        `tf:"prefix"`
	Tokens []tokenResult `tf:"acl_tokens"`
}

func tokenList() *schema.Resource {
	listed := tokenResults()
	listed["policies"].Type = schema.TypeList
	delete(listed, "secret_id")
	delete(listed, "expiration_ttl")
	return crud.Query[tokens]{
		Kind:        "the ACL tokens",
		Description: "Lists the ACL tokens, without their secrets.",
		Schema: attr.Schema{
			"prefix":     attr.String("Lists only the tokens whose accessor ID starts with this."),
			"acl_tokens": attr.Blocks("The tokens, sorted by accessor ID.", listed, attr.Computed),
		},
		Read: func(ctx context.Context, c *client.Client, result tokens) (tokens, error) {
			found, err := listSorted(ctx, c, tokensEndpoint, result.Prefix, func(t api.ACLToken) string { return t.AccessorID })
			if err != nil {
				return result, err
			}
			// This list links roles by ID alone.
			names, err := roleNames(ctx, c)
			for _, live := range found {
				for _, link := range live.Roles {
					link.Name = names[link.ID]
				}
				live.Roles = slices.DeleteFunc(live.Roles, func(link *api.ACLTokenRoleLink) bool { return link.Name == "" })
				result.Tokens = append(result.Tokens, tokenFromAPI(live, c.Now()).result())
			}
			return result, err
		},
	}.Build()
}
