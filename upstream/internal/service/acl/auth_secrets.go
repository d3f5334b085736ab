package acl

import "slices"

// redacted is what Nomad returns in place of a secret.
const redacted = "redacted"

// secret is the place in a config of a value that Nomad redacts. A program gives it either plainly,
// or write-only with a version, of which the state has only the version.
type secret struct {
	plain, writeOnly *string
	version          *int
}

// secrets returns a config's secrets by their names in a program.
func (c *authConfig) secrets() map[string]secret {
	places := map[string]secret{}
	if c == nil {
		return places
	}
	places["oidcClientSecret"] = secret{&c.ClientSecret, &c.ClientSecretWO, &c.ClientSecretVersion}
	if c.Assertion != nil && c.Assertion.PrivateKey != nil {
		key := c.Assertion.PrivateKey
		places["oidcClientAssertion.privateKey.pemKey"] = secret{&key.PemKey, &key.PemKeyWO, &key.PemKeyVersion}
	}
	return places
}

// hidden names the secrets that Nomad has redacted in the config.
func (c *authConfig) hidden() []string {
	var names []string
	for name, place := range c.secrets() {
		if *place.plain == redacted {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// restoreSecrets puts the known secrets in the place of redacted ones, which are otherwise empty.
func (c *authConfig) restoreSecrets(known *authConfig) {
	places, knownPlaces := c.secrets(), known.secrets()
	for _, name := range c.hidden() {
		live := places[name]
		*live.plain = ""
		if from, ok := knownPlaces[name]; ok {
			*live.plain, *live.writeOnly, *live.version = *from.plain, *from.writeOnly, *from.version
		}
	}
}

// declareWriteOnly gives a stored config a value for each write-only secret, so that an update to a
// program without that secret removes it.
func (c *authConfig) declareWriteOnly() {
	for _, place := range c.secrets() {
		if *place.version != 0 {
			*place.plain = redacted
		}
	}
}
