package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"path/filepath"
	"runtime"
)

const (
	loopback          = "127.0.0.1"
	cloudFingerprints = "env_aws,env_gce,env_azure,env_digitalocean"
)

// Role is what an agent does.
type Role int

const (
	// Dev is a server and a client in one, with its state in memory. It starts fastest.
	Dev Role = iota
	// Server runs no tasks, so jobs registered on it alone never start.
	Server
	// Client runs tasks for the servers in Join.
	Client
)

// AgentConfig describes an agent. The zero value is a bootstrapped Dev agent of the pinned version.
type AgentConfig struct {
	// Program is a name in bin/; "nomad" when empty.
	Program string
	Role    Role
	Name    string
	Region  string
	// Servers is the number of servers that elect a leader. With more than one, StartAgent returns
	// before there is one.
	Servers int
	// Join lists agents of the same cluster, or of a region to federate with. The first one's token
	// is taken over.
	Join []*Agent
	// Unbootstrapped leaves the ACL system without its first token.
	Unbootstrapped bool
	// WithoutACLs turns the ACL system off. It needs Unbootstrapped.
	WithoutACLs bool
	// TLS makes the HTTP API demand a client certificate.
	TLS *TLSFiles
	// Services are a Docker, a Consul and a Vault for this agent alone.
	Services *Services
	// Docker is an engine for an agent that has no Services. Agents may share one.
	Docker *Docker
	// ExtraHCL is more agent configuration.
	ExtraHCL string
}

// TLSFiles holds the paths of PEM files.
type TLSFiles struct {
	CA, ServerCert, ServerKey, ClientCert, ClientKey string
}

type ports struct{ http, rpc, serf int }

func freePorts() (ports, error) {
	var found [3]int
	for i := range found {
		listener, err := net.Listen("tcp", loopback+":0")
		if err != nil {
			return ports{}, err
		}
		// Held until all are chosen, so that they differ.
		defer func() { _ = listener.Close() }()
		found[i] = listener.Addr().(*net.TCPAddr).Port
	}
	return ports{found[0], found[1], found[2]}, nil
}

type block = map[string]any

// render returns the agent's configuration as JSON. By default an agent would probe cloud metadata
// addresses, a local Consul and Docker's socket.
func (c AgentConfig) render(dir string, listen ports) ([]byte, error) {
	settings := block{
		"name":                 c.Name,
		"region":               cmp.Or(c.Region, "global"),
		"data_dir":             filepath.Join(dir, "data"),
		"log_level":            "INFO",
		"bind_addr":            loopback,
		"advertise":            block{"http": loopback, "rpc": loopback, "serf": loopback},
		"ports":                block{"http": listen.http, "rpc": listen.rpc, "serf": listen.serf},
		"disable_update_check": true,
		"acl":                  block{"enabled": !c.WithoutACLs},
		"client":               c.client(),
		"server":               c.server(),
		"consul": block{
			"address": "unix:///nonexistent/consul.sock", "auto_advertise": false,
			"server_auto_join": false, "client_auto_join": false,
		},
		"plugin": []block{{"raw_exec": []block{{"config": []block{{"enabled": true}}}}}},
		// With drain_on_shutdown, a client ends its tasks when it is stopped.
		"leave_on_interrupt": c.Role == Client,
	}
	if c.TLS != nil {
		settings["tls"] = block{
			"http": true, "verify_https_client": true,
			"ca_file": c.TLS.CA, "cert_file": c.TLS.ServerCert, "key_file": c.TLS.ServerKey,
		}
	}
	if c.Services != nil {
		c.Services.addTo(settings)
	}
	if c.Docker != nil {
		c.Docker.addTo(settings)
	}
	return json.MarshalIndent(settings, "", "  ")
}

func (c AgentConfig) client() block {
	device := "lo"
	if runtime.GOOS == "darwin" {
		device = "lo0"
	}
	client := block{
		"enabled":           c.Role != Server,
		"network_interface": device,
		"cpu_total_compute": 100000,
		"options": block{
			"fingerprint.denylist": cloudFingerprints + ",consul,vault",
			"driver.allowlist":     "raw_exec",
		},
	}
	if c.Role == Client {
		client["servers"] = c.joined(func(p ports) int { return p.rpc })
		client["drain_on_shutdown"] = block{"deadline": "3s", "force": true}
	}
	return client
}

func (c AgentConfig) server() block {
	server := block{"enabled": c.Role != Client}
	if c.Role == Server {
		server["bootstrap_expect"] = max(c.Servers, 1)
	}
	if c.Role != Client && len(c.Join) > 0 {
		server["server_join"] = block{"retry_join": c.joined(func(p ports) int { return p.serf }), "retry_interval": "1s"}
	}
	return server
}

func (c AgentConfig) joined(port func(ports) int) []string {
	var addresses []string
	for _, peer := range c.Join {
		addresses = append(addresses, fmt.Sprint(loopback, ":", port(peer.ports)))
	}
	return addresses
}
