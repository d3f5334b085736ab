package upstream

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job"
)

const (
	defaultAddress        = "http://127.0.0.1:4646"
	defaultRetryTimeout   = "30s"
	defaultRequestTimeout = time.Minute
)

func settingsSchema() attr.Schema {
	legacyToken := func(product string) *schema.Schema {
		return attr.String("The "+product+" token sent with jobs that have none of their own, to Nomad older than 1.10.",
			attr.Sensitive, attr.Deprecated("Nomad 1.10 and newer ignore this token; give the job a workload identity."))
	}
	return attr.Schema{
		"address": attr.String("The agent's address: `http://host:port`, `https://host:port` or `unix:///path`. " +
			"A path after the host is ignored. Falls back to `NOMAD_ADDR`, then to `" + defaultAddress + "`."),
		"region":    attr.String("The region that requests go to, unless a job names its own. Falls back to `NOMAD_REGION`, then to the agent's."),
		"secret_id": attr.String("The secret ID of an ACL token. Falls back to `NOMAD_TOKEN`.", attr.Sensitive),
		"auth_jwt": attr.Block("Logs in with a JWT at first use, in place of `secretId`.", attr.Schema{
			"auth_method": attr.String("The name of the JWT auth method.", attr.Required),
			"login_token": attr.String("The JWT to exchange for a Nomad token. Once it has expired, the file `NOMAD_LOGIN_TOKEN_FILE`, "+
				"`NOMAD_LOGIN_TOKEN` or `NOMAD_TOKEN` takes its place.", attr.Required, attr.Sensitive),
		}),
		"http_auth": attr.String("HTTP basic authentication, as `user:password`. Falls back to `NOMAD_HTTP_AUTH`.",
			attr.Sensitive),
		"headers": attr.Blocks("HTTP headers to send with every request. A name may repeat.", attr.Schema{
			"name":  attr.String("The header's name.", attr.Required),
			"value": attr.String("The header's value.", attr.Required, attr.Sensitive),
		}, attr.Sensitive),
		"ca_file": attr.String("The path of the CA certificate that signed the agent's. Falls back to `NOMAD_CACERT`, "+
			"then to the folder `NOMAD_CAPATH`, then to the system's authorities.", attr.ConflictsWith("ca_pem")),
		"ca_pem": attr.String("The CA certificate as PEM text.", attr.ConflictsWith("ca_file")),
		"cert_file": attr.String("The path of the client certificate. Falls back to `NOMAD_CLIENT_CERT`.",
			attr.ConflictsWith("cert_pem")),
		"cert_pem": attr.String("The client certificate as PEM text.", attr.ConflictsWith("cert_file")),
		"key_file": attr.String("The path of the client certificate's key. Falls back to `NOMAD_CLIENT_KEY`.",
			attr.ConflictsWith("key_pem")),
		"key_pem": attr.String("The client certificate's key as PEM text.", attr.Sensitive, attr.ConflictsWith("key_file")),
		"tls_server_name": attr.String("The name that the agent's certificate must have, such as `server.global.nomad`. " +
			"Falls back to `NOMAD_TLS_SERVER_NAME`, then to the host in `address`."),
		"skip_verify": attr.Bool("Accepts any certificate from the agent. Falls back to `NOMAD_SKIP_VERIFY`.",
			func(s *schema.Schema) { s.DefaultFunc = skipVerifyFromEnv }),
		"ignore_env_vars": attr.BoolMap("Set `NOMAD_NAMESPACE` or `NOMAD_REGION` to true here to ignore that variable, " +
			"as when Pulumi itself runs in a Nomad task."),
		"retry_timeout": attr.Duration("How long a request is retried while Nomad is unreachable, overloaded or has no " +
			"leader: `" + defaultRetryTimeout + "` when unset, and `0s` for no retries."),
		"request_timeout": attr.Duration("How long to wait for the answer to one request: `1m` when unset."),
		"adopt_existing": attr.Bool("Lets a new resource overwrite and take over a different object of the same name, " +
			"which is otherwise an error."),
		"hide_task_output": attr.Bool("Leaves the logs of tasks and the output of failing health checks out of all " +
			"messages, and does not read the logs."),
		"detach": attr.Bool("The `detach` of every job and dispatch that does not set it: true when unset. False makes " +
			"updates wait until their jobs work."),
		"fail_fast":       attr.Bool("The `failFast` of every job that does not set it."),
		"fail_preview_on": attr.StringList("The `failPreviewOn` of every job that does not set it."),
		"consul":          consulSchema(),
		"consul_token":    legacyToken("Consul"),
		"vault_token":     legacyToken("Vault"),
	}
}

// skipVerifyFromEnv is a schema default so that an explicit false overrides the variable.
func skipVerifyFromEnv() (any, error) {
	text := os.Getenv("NOMAD_SKIP_VERIFY")
	if text == "" {
		return nil, nil
	}
	skip, err := strconv.ParseBool(text)
	if err != nil {
		return nil, fmt.Errorf("NOMAD_SKIP_VERIFY is %q: set it to true or false", text)
	}
	return skip, nil
}

type config struct {
	Address  string `tf:"address"`
	Region   string `tf:"region"`
	SecretID string `tf:"secret_id"`
	AuthJWT  *struct {
		AuthMethod string `tf:"auth_method"`
		JWT        string `tf:"login_token"`
	} `tf:"auth_jwt"`
	HTTPAuth string `tf:"http_auth"`
	Headers  []struct {
		Name  string `tf:"name"`
		Value string `tf:"value"`
	} `tf:"headers"`
	CAFile         string          `tf:"ca_file"`
	CAPEM          string          `tf:"ca_pem"`
	CertFile       string          `tf:"cert_file"`
	CertPEM        string          `tf:"cert_pem"`
	KeyFile        string          `tf:"key_file"`
	KeyPEM         string          `tf:"key_pem"`
	TLSServerName  string          `tf:"tls_server_name"`
	SkipVerify     bool            `tf:"skip_verify"`
	IgnoreEnvVars  map[string]bool `tf:"ignore_env_vars"`
	RetryTimeout   string          `tf:"retry_timeout"`
	RequestTimeout string          `tf:"request_timeout"`
	AdoptExisting  bool            `tf:"adopt_existing"`
	HideTaskOutput bool            `tf:"hide_task_output"`
	Detach         *bool           `tf:"detach"`
	FailFast       bool            `tf:"fail_fast"`
	FailPreviewOn  []string        `tf:"fail_preview_on"`
	Consul         *consulConfig   `tf:"consul"`
	ConsulToken    string          `tf:"consul_token"`
	VaultToken     string          `tf:"vault_token"`
}

func configure(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
	given := codec.Decode[config](d)
	if err := job.CheckFailPreviewOn(given.FailPreviewOn); err != nil {
		return nil, diag.Errorf("the provider's %s", err)
	}
	c, err := client.New(given.settings())
	return c, diag.FromErr(err)
}

// env is read here and not through schema defaults, so that its values never reach the state.
func (c config) env(name string) string {
	if c.IgnoreEnvVars[name] {
		return ""
	}
	return os.Getenv(name)
}

func (c config) settings() client.Settings {
	settings := client.Settings{
		Address:   cmp.Or(c.Address, c.env("NOMAD_ADDR"), defaultAddress),
		Region:    cmp.Or(c.Region, c.env("NOMAD_REGION")),
		Namespace: c.env("NOMAD_NAMESPACE"),
		Token:     strings.TrimSpace(cmp.Or(c.SecretID, c.env("NOMAD_TOKEN"))),
		HTTPAuth:  cmp.Or(c.HTTPAuth, c.env("NOMAD_HTTP_AUTH")),
		Headers:   http.Header{},
		TLS: client.TLS{
			CAFile: c.CAFile, CAPEM: c.CAPEM,
			CertFile: cmp.Or(c.CertFile, c.env("NOMAD_CLIENT_CERT")), CertPEM: c.CertPEM,
			KeyFile: cmp.Or(c.KeyFile, c.env("NOMAD_CLIENT_KEY")), KeyPEM: c.KeyPEM,
			ServerName: cmp.Or(c.TLSServerName, c.env("NOMAD_TLS_SERVER_NAME")),
			SkipVerify: c.SkipVerify,
		},
		RetryTimeout:   attr.ParseDuration(cmp.Or(c.RetryTimeout, defaultRetryTimeout)),
		RequestTimeout: cmp.Or(attr.ParseDuration(c.RequestTimeout), defaultRequestTimeout),
		AdoptExisting:  c.AdoptExisting,
		HideTaskOutput: c.HideTaskOutput,
		JobDefaults:    client.JobDefaults{Wait: c.Detach != nil && !*c.Detach, FailFast: c.FailFast, FailPreviewOn: c.FailPreviewOn},
		Consul:         c.consulSettings(),
		ConsulToken:    c.ConsulToken,
		VaultToken:     c.VaultToken,
	}
	if login := c.AuthJWT; login != nil {
		settings.Login = &client.Login{
			AuthMethod: login.AuthMethod, JWT: login.JWT,
			FreshJWT: c.env("NOMAD_LOGIN_TOKEN"), FreshJWTFile: c.env("NOMAD_LOGIN_TOKEN_FILE"),
			FreshToken: strings.TrimSpace(c.env("NOMAD_TOKEN")),
		}
	}
	if c.CAFile == "" && c.CAPEM == "" {
		settings.TLS.CAFile, settings.TLS.CAPath = c.env("NOMAD_CACERT"), c.env("NOMAD_CAPATH")
	}
	for _, header := range c.Headers {
		settings.Headers.Add(header.Name, header.Value)
	}
	return settings
}
