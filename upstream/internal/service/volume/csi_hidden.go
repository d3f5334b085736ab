package volume

import (
	"encoding/json"
	"errors"

	"github.com/hashicorp/nomad/api"
)

// Nomad shows neither a volume's secrets nor its mount flags. A program gives each of them either
// plainly, or as write-only JSON of which the state has only the version.

func parseSecrets(text string) (secrets map[string]string, err error) {
	if json.Unmarshal([]byte(text), &secrets) != nil {
		return nil, errors.New(`secretsWo must be a JSON object whose values are all strings, such as {"key": "value"}`)
	}
	return secrets, nil
}

func parseMountFlags(text string) (flags []string, err error) {
	if json.Unmarshal([]byte(text), &flags) != nil {
		return nil, errors.New(`mountFlagsWo must be a JSON array of strings, such as ["noatime"]`)
	}
	return flags, nil
}

func parses[T any](parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		_, err := parse(text)
		return err
	}
}

func (m csiModel) secrets() map[string]string {
	if secrets, err := parseSecrets(m.SecretsJSON); err == nil {
		return secrets
	}
	return m.Secrets
}

func (m csiModel) mountFlags() []string {
	if m.Mount == nil {
		return nil
	}
	if flags, err := parseMountFlags(m.Mount.FlagsJSON); err == nil {
		return flags
	}
	return m.Mount.Flags
}

func (m csiModel) hasWriteOnlyFlags() bool { return m.Mount != nil && m.Mount.FlagsVersion != nil }

// hasHiddenValues tells whether the model stands for something that Nomad does not show.
func (m csiModel) hasHiddenValues() bool {
	return len(m.Secrets) > 0 || m.SecretsVersion != nil || len(m.mountFlags()) > 0 || m.hasWriteOnlyFlags()
}

// owning returns a stored model that declares the placeholders which Nomad shows for its write-only
// values, so that an update replaces those and does not write them back.
func (m csiModel) owning(live api.CSIVolume) csiModel {
	if m.SecretsVersion != nil {
		m.Secrets = live.Secrets
	}
	if m.hasWriteOnlyFlags() && hasMountFlags(live) {
		m.Mount = new(*m.Mount)
		m.Mount.Flags = live.MountOptions.MountFlags
	}
	return m
}
