// Package client calls Nomad's HTTP API. Every call is bound to a context, ends in bounded time,
// retries passing faults, and fails with an error written for the user.
//
// Bodies are nomad/api's types or raw JSON. That module's own client is not used, because it cannot
// cancel every call and drops the fields that it does not know.
package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/consul"
)

// Nomad refuses the 101st connection from one address. The limits leave room for other tools, and
// keep blocking queries from starving ordinary calls.
const (
	maxConnections     = 64
	maxBlockingQueries = 40
)

const (
	blockingWait = 5 * time.Second
	// pollInterval paces the watchers that find every blocking slot taken.
	pollInterval = time.Second
	pageSize     = 500
)

// Settings says how to reach Nomad, and holds the provider-wide choices that resources consult.
type Settings struct {
	Address string
	Region  string
	// Namespace is the one that lists cover when they are given none.
	Namespace string
	Token     string
	Login     *Login
	HTTPAuth  string
	Headers   http.Header
	TLS       TLS

	RetryTimeout   time.Duration
	RequestTimeout time.Duration

	AdoptExisting bool
	// HideTaskOutput keeps what tasks and their checks have printed out of all messages.
	HideTaskOutput bool
	JobDefaults    JobDefaults
	// Consul is where a wait reads checks. ConsulToken is another thing: it goes to Nomad, with a job.
	Consul      consul.Settings
	ConsulToken string
	VaultToken  string
}

// Client is safe for concurrent use.
type Client struct {
	settings Settings
	endpoint endpoint
	http     *http.Client
	blocking chan struct{}
	session  session
	grants   grants
	outages  outages
	memory   Memory
	// clockAhead is how far the cluster's clock is ahead of ours, in nanoseconds.
	clockAhead atomic.Int64
}

// New checks the settings and dials nothing.
func New(settings Settings) (*Client, error) {
	endpoint, err := parseAddress(settings.Address)
	if err != nil {
		return nil, err
	}
	if err := checkHeaders(settings); err != nil {
		return nil, err
	}
	httpClient, err := newHTTPClient(endpoint, settings.TLS)
	if err != nil {
		return nil, err
	}
	return &Client{
		settings: settings,
		endpoint: endpoint,
		http:     httpClient,
		blocking: make(chan struct{}, maxBlockingQueries),
		session:  session{turn: make(chan struct{}, 1)},
	}, nil
}

// From returns the client that Terraform passes to resources as their meta value.
func From(meta any) *Client { return meta.(*Client) }

// Settings returns what the client was made with.
func (c *Client) Settings() Settings { return c.settings }

// Address returns the cluster's address without credentials.
func (c *Client) Address() string { return c.endpoint.display }

// Get reads path into out: a pointer to a JSON value, a *[]byte for the plain body, or nil.
func (c *Client) Get(ctx context.Context, path string, out any, options ...Option) error {
	_, err := c.do(ctx, c.newRequest(http.MethodGet, path, nil, options), out)
	return err
}

// Put writes body as JSON. It is repeated after a fault, so a write that is not idempotent needs
// the Landed option.
func (c *Client) Put(ctx context.Context, path string, body, out any, options ...Option) error {
	_, err := c.do(ctx, c.newRequest(http.MethodPut, path, body, options), out)
	return err
}

// Post is Put for the few endpoints that refuse that method.
func (c *Client) Post(ctx context.Context, path string, body, out any, options ...Option) error {
	_, err := c.do(ctx, c.newRequest(http.MethodPost, path, body, options), out)
	return err
}

// Delete deletes path.
func (c *Client) Delete(ctx context.Context, path string, out any, options ...Option) error {
	_, err := c.do(ctx, c.newRequest(http.MethodDelete, path, nil, options), out)
	return err
}

// Watch reads path once it has changed after index, or after a few seconds at the latest, and
// returns the index for the next call. With index 0 it reads at once.
func (c *Client) Watch(ctx context.Context, path string, index uint64, out any, options ...Option) (uint64, error) {
	req := c.newRequest(http.MethodGet, path, nil, options)
	if index > 0 {
		select {
		case c.blockingSlots() <- struct{}{}:
			defer func() { <-c.blocking }()
			req.query.Set("index", strconv.FormatUint(index, 10))
			req.query.Set("wait", req.wait.String())
			req.blocks = true
		case <-time.After(min(pollInterval, req.wait)):
		case <-ctx.Done():
			return index, interrupted(ctx)
		}
	}
	header, err := c.do(ctx, req, out)
	if err != nil {
		return index, err
	}
	next, _ := strconv.ParseUint(header.Get("X-Nomad-Index"), 10, 64)
	// Index 0 would never block, and make the caller's loop spin.
	return max(next, 1), nil
}

// List reads every page of a list.
func List[T any](ctx context.Context, c *Client, path string, options ...Option) ([]T, error) {
	req := c.newRequest(http.MethodGet, path, nil, options)
	// Nomad finds a page's start by comparing "<namespace>.<ID>" as text, which is not the order of its
	// items when one namespace's name starts another's. So a list over all of them is asked for whole.
	if req.query.Get("namespace") != api.AllNamespacesNamespace {
		req.query.Set("per_page", strconv.Itoa(pageSize))
	}
	var all []T
	for {
		var page []T
		header, err := c.do(ctx, req, &page)
		if err != nil {
			return nil, err
		}
		all = append(all, page...)
		next := header.Get("X-Nomad-NextToken")
		if next == "" {
			return all, nil
		}
		if next == req.query.Get("next_token") {
			return nil, c.unexpectedReply(req, "the same page again")
		}
		req.query.Set("next_token", next)
	}
}

// Patch changes an object whose API can only replace it whole: it reads readPath, applies the step
// from before to after (see Merge), and writes the result to writePath.
func (c *Client) Patch(ctx context.Context, readPath, writePath string, before, after any, options ...Option) error {
	var live json.RawMessage
	if err := c.Get(ctx, readPath, &live, options...); err != nil {
		return err
	}
	merged, err := Merge(live, before, after)
	if err != nil {
		return err
	}
	return c.Put(ctx, writePath, merged, nil, options...)
}

// Path appends segments to a fixed prefix, escaping each so that it stays one segment.
func Path(prefix string, segments ...string) string {
	for _, segment := range segments {
		prefix += "/" + url.PathEscape(segment)
	}
	return prefix
}
