package acl

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

const (
	authMethodKind     = "ACL auth method"
	authMethodEndpoint = "/v1/acl/auth-method"
)

func authMethodAttributes() attr.Schema {
	return attr.Schema{
		"name": attr.String("The auth method's name: up to 128 letters, digits and hyphens.", attr.Name, attr.Required, attr.Replaces),
		"type": attr.String("`OIDC` for logins in a browser, or `JWT` for logins with a signed token.",
			attr.Required, attr.OneOf(api.ACLAuthMethodTypeOIDC, api.ACLAuthMethodTypeJWT)),
		"token_locality": attr.String("Where its tokens are valid: `local` to the region, or `global`.",
			attr.Required, attr.OneOf(api.ACLAuthMethodTokenLocalityLocal, api.ACLAuthMethodTokenLocalityGlobal)),
		"max_token_ttl": attr.Duration("How long its tokens last, such as `1h`. By default Nomad allows from `1m` to `24h`.",
			attr.Required),
		"token_name_format": attr.String("The name of its tokens, which may hold claims such as `${value.user}`: "+
			"`${auth_method_type}-${auth_method_name}` when unset.", attr.DefaultText("${auth_method_type}-${auth_method_name}")),
		"default": attr.Bool("Makes it the method of logins that name none. Only one can be the default."),
		"config":  attr.Block("How logins are verified.", configAttributes(), attr.Required),
	}
}

type authMethod struct {
	Name            string      `tf:"name"`
	Type            string      `tf:"type"`
	TokenLocality   string      `tf:"token_locality"`
	MaxTokenTTL     string      `tf:"max_token_ttl"`
	TokenNameFormat string      `tf:"token_name_format"`
	Default         bool        `tf:"default"`
	Config          *authConfig `tf:"config"`
}

func (m authMethod) toAPI() *api.ACLAuthMethod {
	return &api.ACLAuthMethod{
		Name: m.Name, Type: m.Type, TokenLocality: m.TokenLocality, MaxTokenTTL: attr.ParseDuration(m.MaxTokenTTL),
		TokenNameFormat: m.TokenNameFormat, Default: m.Default, Config: m.Config.toAPI(),
	}
}

func authMethodFromAPI(live api.ACLAuthMethod) authMethod {
	return authMethod{
		Name: live.Name, Type: live.Type, TokenLocality: live.TokenLocality, MaxTokenTTL: live.MaxTokenTTL.String(),
		TokenNameFormat: live.TokenNameFormat, Default: live.Default, Config: configFromAPI(live.Config),
	}
}

func authMethodResource() crud.Definition {
	return crud.Resource[authMethod]{
		Traits: host.Traits{Federated: true},

		Kind: authMethodKind,
		Description: "An auth method, which lets people and programs exchange an OIDC login or a JWT for a Nomad " +
			"token. Binding rules decide what that token may do.",
		Schema:     authMethodAttributes(),
		Identity:   []string{"name"},
		Path:       crud.At(authMethodEndpoint),
		Existing:   existingAuthMethod,
		ImportForm: "the auth method's name",
		List:       crud.ListNames("/v1/acl/auth-methods"),
		Read:       readAuthMethod,
		Create: func(ctx context.Context, c *client.Client, want authMethod) (string, error) {
			if err := want.Config.checkVersion(ctx, c); err != nil {
				return "", err
			}
			if hidden := want.Config.hidden(); len(hidden) > 0 {
				return "", missingSecrets(hidden)
			}
			return crud.Created(want.Name, explainDefault(c.Put(ctx, authMethodEndpoint, want.toAPI(), nil)))
		},
		Update: updateAuthMethod,
		Delete: crud.DeleteAt[authMethod](authMethodEndpoint),
		Plan: func(ctx context.Context, _ *client.Client, d *schema.ResourceDiff) error {
			// Two default methods cannot exist side by side, whatever their names.
			if codec.Prior[authMethod](d).Default && codec.Decode[authMethod](d).Default {
				host.From(ctx).KeepsIdentity()
			}
			return nil
		},
	}.Build()
}

func readRedacted(ctx context.Context, c *client.Client, name string) (authMethod, error) {
	var live api.ACLAuthMethod
	err := c.Get(ctx, client.Path(authMethodEndpoint, name), &live)
	return authMethodFromAPI(live), err
}

func readAuthMethod(ctx context.Context, c *client.Client, name string, known authMethod) (authMethod, error) {
	live, err := readRedacted(ctx, c, name)
	live.Config.restoreSecrets(known.Config)
	return live, err
}

// existingAuthMethod refuses to adopt a method whose secret cannot be compared.
func existingAuthMethod(ctx context.Context, c *client.Client, want authMethod) (string, error) {
	live, err := readRedacted(ctx, c, want.Name)
	if client.IsNotFound(err) {
		return "", nil
	}
	if hidden := live.Config.hidden(); len(hidden) > 0 && !crud.MayOverwrite(ctx, c, want.Name) {
		return "", crud.AlreadyExists(authMethodKind,
			[]string{strings.Join(hidden, " and ") + " (or may: Nomad never returns secrets)"})
	}
	return want.Name, err
}

// updateAuthMethod never writes a redacted secret back. Nomad keeps the config when an update has
// none, and otherwise replaces all of it.
func updateAuthMethod(ctx context.Context, c *client.Client, name string, prior, want authMethod) error {
	if err := want.Config.checkVersion(ctx, c); err != nil {
		return err
	}
	prior.Config.forgetUndeclared(want.Config)
	prior.Config.declareWriteOnly()
	path := client.Path(authMethodEndpoint, name)
	var stored json.RawMessage
	if err := c.Get(ctx, path, &stored); err != nil {
		return err
	}
	merged, err := client.Merge(stored, prior.toAPI(), want.toAPI())
	if err != nil {
		return err
	}
	var live, next api.ACLAuthMethod
	var body jsonObject
	if err := errors.Join(json.Unmarshal(stored, &live), json.Unmarshal(merged, &next), json.Unmarshal(merged, &body)); err != nil {
		return err
	}
	nextConfig := configFromAPI(next.Config)
	if hidden := nextConfig.hidden(); len(hidden) > 0 {
		if len(codec.Differences(configAttributes(), nextConfig, configFromAPI(live.Config))) > 0 {
			return missingSecrets(hidden)
		}
		delete(body, "Config")
	}
	return explainDefault(c.Put(ctx, path, body, nil))
}

func missingSecrets(names []string) error {
	return fmt.Errorf("set config.%s to the real value: Nomad takes the config only as a whole, and never returns "+
		"the secret that it holds", strings.Join(names, " and config."))
}

func explainDefault(err error) error {
	if client.Says(err, "default method already exists") {
		return fmt.Errorf("%w; turn off default on that one first", err)
	}
	return err
}

func authMethodLookup() *schema.Resource {
	results := attr.Results(authMethodAttributes())
	dropSensitive(results)
	return crud.Query[authMethod]{
		Kind:        authMethodKind,
		Description: "Reads one auth method by its name, without the secrets that Nomad never returns.",
		Schema:      attr.Join(results, attr.Schema{"name": attr.String("The auth method's name.", attr.Required)}),
		ID:          func(m authMethod) string { return m.Name },
		Read: func(ctx context.Context, c *client.Client, args authMethod) (authMethod, error) {
			return readRedacted(ctx, c, args.Name)
		},
	}.Build()
}

func dropSensitive(attributes attr.Schema) {
	for name, s := range attributes {
		if nested, ok := s.Elem.(*schema.Resource); ok {
			dropSensitive(nested.Schema)
		}
		if s.Sensitive || strings.HasSuffix(name, "_wo_version") {
			delete(attributes, name)
		}
	}
}

type authMethods struct {
	Prefix  string       `tf:"prefix"`
	Methods []authMethod `tf:"auth_methods"`
}

func authMethodList() *schema.Resource {
	results := attr.Results(authMethodAttributes())
	return crud.Query[authMethods]{
		Kind:        "the ACL auth methods",
		Description: "Lists the auth methods, which needs no token.",
		Schema: attr.Schema{
			"prefix": attr.String("Lists only the auth methods whose name starts with this."),
			"auth_methods": attr.Blocks("The auth methods, sorted by name.",
				attr.Schema{"name": results["name"], "type": results["type"], "default": results["default"]}, attr.Computed),
		},
		Read: func(ctx context.Context, c *client.Client, result authMethods) (authMethods, error) {
			stubs, err := listSorted(ctx, c, "/v1/acl/auth-methods", result.Prefix,
				func(stub api.ACLAuthMethodListStub) string { return stub.Name })
			for _, stub := range stubs {
				result.Methods = append(result.Methods, authMethod{Name: stub.Name, Type: stub.Type, Default: stub.Default})
			}
			return result, err
		},
	}.Build()
}
