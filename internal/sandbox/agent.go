package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
)

// Another program can take a port between its choice and its use.
const startAttempts = 3

// Agent is a running Nomad agent.
type Agent struct {
	Name    string
	Address string
	// Token is a management token, unless the agent is unbootstrapped.
	Token string
	// API is a client with that token.
	API *api.Client
	// Dir holds the agent's configuration, log and data, and goes when the agent stops.
	Dir string

	config AgentConfig
	ports  ports
	*process
}

// StartAgent starts an agent and waits until it is usable.
func StartAgent(ctx context.Context, config AgentConfig) (*Agent, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		agent := &Agent{config: config}
		err := agent.start(ctx)
		if err == nil {
			return agent, nil
		}
		// An agent logs much while it shuts down, so the cause may lie before the end that err holds.
		log, _ := os.ReadFile(agent.LogPath())
		agent.Stop()
		if attempt == startAttempts || !strings.Contains(string(log), "address already in use") {
			return nil, err
		}
	}
}

func (a *Agent) start(ctx context.Context) (err error) {
	// The name is short because sockets of CSI plugins live under it.
	if a.Dir, err = os.MkdirTemp("", "nd"); err != nil {
		return err
	}
	if a.ports, err = freePorts(); err != nil {
		return err
	}
	a.config.Name = cmp.Or(a.config.Name, fmt.Sprint("agent-", a.ports.http))
	a.Name = a.config.Name
	if err := a.connect(); err != nil {
		return err
	}
	if err := a.launch(); err != nil {
		return err
	}
	if a.config.Servers > 1 {
		return a.await(ctx, func() bool { _, err := a.API.Regions().List(); return err == nil })
	}
	return a.Ready(ctx)
}

func (a *Agent) connect() (err error) {
	config := &api.Config{Address: fmt.Sprintf("http://%s:%d", loopback, a.ports.http), TLSConfig: &api.TLSConfig{}}
	if files := a.config.TLS; files != nil {
		config.Address = strings.Replace(config.Address, "http", "https", 1)
		config.TLSConfig = &api.TLSConfig{
			CACert: files.CA, ClientCert: files.ClientCert, ClientKey: files.ClientKey, TLSServerName: "localhost",
		}
	}
	a.Address = config.Address
	a.API, err = api.NewClient(config)
	return err
}

func (a *Agent) launch() error {
	program, err := Bin(cmp.Or(a.config.Program, "nomad"))
	if err != nil {
		return err
	}
	settings, err := a.config.render(a.Dir, a.ports)
	if err != nil {
		return err
	}
	args := []string{"agent"}
	if a.config.Role == Dev {
		args = append(args, "-dev")
	}
	for _, file := range []struct{ name, content string }{{"agent.json", string(settings)}, {"extra.hcl", a.config.ExtraHCL}} {
		path := filepath.Join(a.Dir, file.name)
		if err := os.WriteFile(path, []byte(file.content), 0o600); err != nil {
			return err
		}
		args = append(args, "-config", path)
	}
	a.process, err = startProcess(a.LogPath(), nil, program, args...)
	return err
}

// Ready waits for a leader, bootstraps the ACL system if that is still due, and waits for the
// agent's own node.
func (a *Agent) Ready(ctx context.Context) error {
	// Variables and workload identities fail until the leader has made its first key.
	err := a.await(ctx, func() bool {
		var keyring struct{ Keys []any }
		_, err := a.API.Raw().Query("/.well-known/jwks.json", &keyring, nil)
		return err == nil && len(keyring.Keys) > 0
	})
	if err != nil || a.config.Unbootstrapped {
		return err
	}
	if len(a.config.Join) > 0 {
		a.useToken(a.config.Join[0].Token)
	}
	if a.Token == "" {
		token, _, err := a.API.ACLTokens().Bootstrap(nil)
		if err != nil {
			return fmt.Errorf("cannot bootstrap the agent's ACL system: %w", err)
		}
		a.useToken(token.SecretID)
	}
	if a.config.Role == Server {
		return nil
	}
	if services := a.config.Services; services != nil {
		if err := services.Vault.trust(ctx, a.Address); err != nil {
			return err
		}
	}
	return a.await(ctx, func() bool {
		nodes, _, _ := a.API.Nodes().List(nil)
		return slices.ContainsFunc(nodes, a.runsTasks)
	})
}

// runsTasks tells whether a node is the agent's own, and ready with all its drivers.
func (a *Agent) runsTasks(node *api.NodeListStub) bool {
	healthy := func(driver string) bool { return node.Drivers[driver] != nil && node.Drivers[driver].Healthy }
	hasDocker := a.config.Services != nil || a.config.Docker != nil
	return node.Name == a.Name && node.Status == api.NodeStatusReady && healthy("raw_exec") && (!hasDocker || healthy("docker"))
}

func (a *Agent) useToken(token string) {
	a.Token = token
	a.API.SetSecretID(token)
}

// LogPath is the file that the agent logs to.
func (a *Agent) LogPath() string { return filepath.Join(a.Dir, "agent.log") }

// Env returns the variables that point Nomad's clients at the agent.
func (a *Agent) Env() []string { return []string{"NOMAD_ADDR=" + a.Address, "NOMAD_TOKEN=" + a.Token} }

// Stop ends the agent and its tasks, and removes its files. It may be called again.
func (a *Agent) Stop() {
	a.stop()
	unmountUnder(a.Dir)
	_ = os.RemoveAll(a.Dir)
}
