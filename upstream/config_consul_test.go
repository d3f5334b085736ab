package upstream

import (
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/consul"
)

func TestConsulIsKnownOnlyFromASettingOrItsOwnVariables(t *testing.T) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "CONSUL_") {
			t.Setenv(name, "")
		}
	}
	assert.Zero(t, config{ConsulToken: "for-nomad"}.settings().Consul)

	for name, value := range map[string]string{
		"HTTP_ADDR": "env:8501", "HTTP_SSL": "true", "HTTP_SSL_VERIFY": "false", "HTTP_TOKEN": "env", "HTTP_TOKEN_FILE": "token",
		"CACERT": "ca", "CLIENT_CERT": "cert", "CLIENT_KEY": "key", "TLS_SERVER_NAME": "server",
	} {
		t.Setenv("CONSUL_"+name, value)
	}
	want := consul.Settings{
		Address: "env:8501", HTTPS: true, Token: "env", TokenFile: "token",
		TLS: api.TLSConfig{CACert: "ca", ClientCert: "cert", ClientKey: "key", TLSServerName: "server", Insecure: true},
	}
	assert.Equal(t, want, config{}.settings().Consul)

	settings := config{Consul: &consulConfig{Address: "set:8501", Token: "set"}}.settings()
	want.Address, want.Token, want.TokenFile = "set:8501", "set", ""
	assert.Equal(t, want, settings.Consul)
	assert.Empty(t, settings.ConsulToken)
}
