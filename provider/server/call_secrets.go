package server

import (
	"slices"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

// callSecrets is a call's host.Secrets.
type callSecrets struct {
	inputs, oldInputs, state resource.PropertyMap
	redactor                 *redact.Redactor
}

func newCallSecrets(c call, update *redact.Redactor) callSecrets {
	s := callSecrets{c.inputs, c.oldInputs, c.state, redact.New(update)}
	public, secret := texts(c.inputs)
	// What was in the clear before may be secret now, and a plan shows old values too.
	_, oldSecret := texts(c.oldInputs)
	s.redactor.AddPublic(public...)
	s.redactor.AddSecrets(append(secret, oldSecret...)...)
	return s
}

func (s callSecrets) Redactor() *redact.Redactor { return s.redactor }

func (s callSecrets) Secret(path ...string) bool {
	if len(path) == 0 {
		return s.inputs.ContainsSecrets() || s.oldInputs.ContainsSecrets()
	}
	return secretAt(resource.NewProperty(s.inputs), path)
}

func (s callSecrets) StoredSecret(path ...string) bool {
	return secretAt(resource.NewProperty(s.state), path)
}

// secretAt tells whether the value at a path of keys and list indexes is, holds or lies inside a secret.
func secretAt(value resource.PropertyValue, path []string) bool {
	for _, step := range path {
		if isSecret(value) {
			return true
		}
		var key any = step
		if index, err := strconv.Atoi(step); err == nil && value.IsArray() {
			key = index
		}
		value, _ = resource.PropertyPath{key}.Get(value)
	}
	return value.ContainsSecrets()
}

// revealedBy returns the secrets that a call has brought to light, such as a new token's secret ID.
// Derived outputs are secret as a precaution, and full of ordinary words.
func revealedBy(c call, r result) []string {
	_, inInputs := texts(r.inputs)
	if c.method == invoke && c.inputs.ContainsSecrets() {
		return inInputs
	}
	_, inState := texts(without(r.state, slices.Concat(c.Derived, []string{privateKey})...))
	return append(inInputs, inState...)
}
