package upstream

import (
	"cmp"
	"strconv"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/consul"
)

func consulSchema() *schema.Schema {
	return attr.Block("Where a wait reads why a check in Consul fails. Without an address, here or in the environment, "+
		"Consul is never asked.", attr.Schema{
		"address": attr.String("An agent's address: `host:port`, `https://host:port` or `unix:///path`. Falls back to " +
			"`CONSUL_HTTP_ADDR`. `CONSUL_HTTP_SSL`, `CONSUL_HTTP_SSL_VERIFY`, `CONSUL_HTTP_AUTH` and `CONSUL_NAMESPACE` apply too."),
		"token": attr.String("A token with `service:read` and `node:read`, which is never sent to Nomad. Falls back to the file "+
			"`CONSUL_HTTP_TOKEN_FILE`, then to `CONSUL_HTTP_TOKEN`.", attr.Sensitive),
		"ca_file": attr.String("The path of the CA certificate that signed the agent's. Falls back to `CONSUL_CACERT`, " +
			"then to the folder `CONSUL_CAPATH`."),
		"cert_file":       attr.String("The path of the client certificate. Falls back to `CONSUL_CLIENT_CERT`."),
		"key_file":        attr.String("The path of the client certificate's key. Falls back to `CONSUL_CLIENT_KEY`."),
		"tls_server_name": attr.String("The name that the agent's certificate must have. Falls back to `CONSUL_TLS_SERVER_NAME`."),
	})
}

type consulConfig struct {
	Address       string `tf:"address"`
	Token         string `tf:"token"`
	CAFile        string `tf:"ca_file"`
	CertFile      string `tf:"cert_file"`
	KeyFile       string `tf:"key_file"`
	TLSServerName string `tf:"tls_server_name"`
}

// consulSettings refuses nothing: a stack must deploy whatever Consul's variables hold.
func (c config) consulSettings() consul.Settings {
	given := cmp.Or(c.Consul, &consulConfig{})
	https, _ := strconv.ParseBool(c.env("CONSUL_HTTP_SSL"))
	verify, unreadable := strconv.ParseBool(c.env("CONSUL_HTTP_SSL_VERIFY"))
	settings := consul.Settings{
		Address:   cmp.Or(given.Address, c.env("CONSUL_HTTP_ADDR")),
		HTTPS:     https,
		Token:     cmp.Or(given.Token, c.env("CONSUL_HTTP_TOKEN")),
		HTTPAuth:  c.env("CONSUL_HTTP_AUTH"),
		Namespace: c.env("CONSUL_NAMESPACE"),
		TLS: api.TLSConfig{
			CACert:        cmp.Or(given.CAFile, c.env("CONSUL_CACERT")),
			CAPath:        c.env("CONSUL_CAPATH"),
			ClientCert:    cmp.Or(given.CertFile, c.env("CONSUL_CLIENT_CERT")),
			ClientKey:     cmp.Or(given.KeyFile, c.env("CONSUL_CLIENT_KEY")),
			TLSServerName: cmp.Or(given.TLSServerName, c.env("CONSUL_TLS_SERVER_NAME")),
			Insecure:      unreadable == nil && !verify,
		},
	}
	if given.Token == "" {
		settings.TokenFile = c.env("CONSUL_HTTP_TOKEN_FILE")
	}
	return settings
}
