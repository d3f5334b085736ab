package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
)

const (
	vaultAudience  = "vault.io"
	vaultRootToken = "root"
	// Without this variable, a keyring library in Vault starts a D-Bus daemon that outlives it.
	noDBus = "DBUS_SESSION_BUS_ADDRESS=disabled:"
)

// Vault is a development server. A task with a vault block may read all under secret/data/.
type Vault struct {
	Address string

	server *process
}

func (v *Vault) start(ctx context.Context, dir string) error {
	program, err := serviceProgram("vault")
	if err != nil {
		return err
	}
	listen, err := freePorts()
	if err != nil {
		return err
	}
	address := fmt.Sprint(loopback, ":", listen.http)
	v.Address = "http://" + address
	v.server, err = startProcess(filepath.Join(dir, "vault.log"), []string{noDBus}, program,
		"server", "-dev", "-dev-root-token-id="+vaultRootToken, "-dev-no-store-token", "-dev-listen-address="+address)
	if err != nil {
		return err
	}
	return v.server.await(ctx, func() bool { return v.PutSecret(ctx, "ready", map[string]string{}) == nil })
}

// Env is the environment for Vault's CLI, with the root token.
func (v *Vault) Env() []string {
	return []string{"VAULT_ADDR=" + v.Address, "VAULT_TOKEN=" + vaultRootToken, noDBus}
}

// PutSecret writes what a template reads as secret/data/<name>.
func (v *Vault) PutSecret(ctx context.Context, name string, items map[string]string) error {
	return v.write(ctx, "secret/data/"+name, block{"data": items})
}

func (v *Vault) write(ctx context.Context, path string, value block) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return send(ctx, http.DefaultClient, http.MethodPut, v.Address+"/v1/"+path, http.Header{"X-Vault-Token": {vaultRootToken}}, body)
}

// trust lets the workload identities of a Nomad log in.
func (v *Vault) trust(ctx context.Context, nomadAddress string) error {
	for _, step := range []struct {
		path  string
		value block
	}{
		{"sys/auth/jwt-nomad", block{"type": "jwt"}},
		{"auth/jwt-nomad/config", block{"jwks_url": nomadAddress + "/.well-known/jwks.json", "default_role": "tasks"}},
		{"sys/policies/acl/tasks", block{"policy": `path "secret/data/*" { capabilities = ["read"] }`}},
		{"auth/jwt-nomad/role/tasks", block{
			"role_type": "jwt", "bound_audiences": []string{vaultAudience}, "user_claim": "nomad_job_id",
			"token_policies": []string{"tasks"}, "token_period": "30m",
		}},
	} {
		if err := v.write(ctx, step.path, step.value); err != nil {
			return err
		}
	}
	return nil
}
