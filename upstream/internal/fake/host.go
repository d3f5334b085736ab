package fake

import (
	"context"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

// Host keeps the warnings of a call that makes them one at a time.
type Host struct {
	host.Reporter
	host.Secrets
	Warnings []string

	redactor *redact.Redactor
}

// WithHost returns a context whose calls report to the Host, and know the given secrets.
func WithHost(ctx context.Context, secrets ...string) (context.Context, *Host) {
	parts := host.From(ctx)
	h := &Host{Reporter: parts.Reporter, Secrets: parts.Secrets, redactor: redact.New(nil)}
	h.redactor.AddSecrets(secrets...)
	parts.Reporter = h
	parts.Secrets = h
	return host.With(ctx, parts), h
}

// Warn keeps a warning.
func (h *Host) Warn(message string) { h.Warnings = append(h.Warnings, message) }

// Redactor knows the secrets of WithHost.
func (h *Host) Redactor() *redact.Redactor { return h.redactor }
