package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
)

// Services are a private Docker, Consul and Vault for one agent. Their programs come from `make service_tools`.
type Services struct {
	Docker *Docker
	Consul *Consul
	Vault  *Vault

	dir string
}

// StartServices starts all three, and waits until they are usable.
func StartServices(ctx context.Context) (*Services, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	// The name is short because Docker's sockets live under it.
	dir, err := os.MkdirTemp("", "sv")
	if err != nil {
		return nil, err
	}
	s := &Services{Docker: new(Docker), Consul: new(Consul), Vault: new(Vault), dir: dir}
	started := make(chan error)
	for _, start := range []func(context.Context, string) error{s.Docker.start, s.Consul.start, s.Vault.start} {
		go func() { started <- start(ctx, dir) }()
	}
	if err := errors.Join(<-started, <-started, <-started); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// Stop ends the services and their containers, and removes their files. Their agent is to be stopped first.
func (s *Services) Stop() {
	s.Docker.stop()
	s.Consul.stop()
	s.Vault.server.stop()
	unmountUnder(s.dir)
	_ = os.RemoveAll(s.dir)
}

// addTo makes an agent's settings use the services.
func (s *Services) addTo(settings block) {
	s.Docker.addTo(settings)
	clientOptions(settings)["fingerprint.denylist"] = cloudFingerprints
	settings["consul"].(block)["address"] = s.Consul.forNomad.Listener.Addr().String()
	settings["vault"] = block{
		"enabled": true, "address": s.Vault.Address, "default_identity": block{"aud": []string{vaultAudience}, "ttl": "1h"},
	}
}

func clientOptions(settings block) block { return settings["client"].(block)["options"].(block) }

// serviceProgram is Bin for what only the services need.
func serviceProgram(name string) (string, error) {
	path, err := Bin(name)
	if err != nil {
		return "", fmt.Errorf("bin/%s is missing: run `make service_tools`", name)
	}
	return path, nil
}

func writeJSON(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}

// send makes one request, which must succeed.
func send(ctx context.Context, client *http.Client, method, url string, header http.Header, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = header
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s: %s", method, url, response.Status, strings.TrimSpace(string(reply)))
	}
	return err
}
