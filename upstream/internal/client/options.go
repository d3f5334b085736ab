package client

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"time"
)

type request struct {
	method string
	path   string
	query  url.Values
	body   any

	defaultNamespace string
	token            *string
	landed           func(context.Context) (bool, error)
	wait             time.Duration
	blocks           bool
	mayBeDenied      bool
	costly           *costly
}

func (c *Client) newRequest(method, path string, body any, options []Option) *request {
	req := &request{
		method: method, path: path, query: url.Values{}, body: body,
		defaultNamespace: c.settings.Namespace, wait: blockingWait,
	}
	Region(c.settings.Region)(req)
	for _, option := range options {
		option(req)
	}
	return req
}

func (r *request) String() string { return r.method + " " + r.path }

// Option adjusts one call.
type Option func(*request)

// Param sets a query parameter, unless the value is empty.
func Param(name, value string) Option {
	return func(r *request) {
		if value != "" {
			r.query.Set(name, value)
		}
	}
}

// Namespace addresses a namespace, or all of them with "*". Empty means the provider's.
func Namespace(name string) Option {
	return func(r *request) { Param("namespace", cmp.Or(name, r.defaultNamespace))(r) }
}

// Region addresses a region. Empty means the provider's.
func Region(name string) Option { return Param("region", name) }

// AgentRegion addresses the region of the agent itself, whatever the provider's is.
func AgentRegion() Option {
	return func(r *request) { r.query.Del("region") }
}

// IDPrefix narrows a list to the UUIDs that start with prefix. Nomad takes only whole bytes, so the
// caller must still check each ID.
func IDPrefix(prefix string) Option {
	digits := strings.ReplaceAll(prefix, "-", "")
	return Param("prefix", digits[:len(digits)/2*2])
}

// Token sends secret in place of the provider's token; empty sends none.
func Token(secret string) Option {
	return func(r *request) { r.token = &secret }
}

// MayBeDenied marks a call that the caller can do without. Its 403 is returned at once, with no
// check for a server that is restarting.
func MayBeDenied() Option {
	return func(r *request) { r.mayBeDenied = true }
}

// Wait sets how long a Watch blocks when nothing changes.
func Wait(d time.Duration) Option {
	return func(r *request) { r.wait = d }
}

// Landed guards a write that must not happen twice. After an attempt that Nomad may have carried
// out, check is asked before the next one; if it answers true, the call succeeds and leaves out as
// it was.
func Landed(check func(context.Context) (bool, error)) Option {
	return func(r *request) { r.landed = check }
}
