package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

type retryLimitKey struct{}

// WithRetryLimit shortens the time for which calls under ctx retry, for callers that have a
// fallback when the cluster is not there. Once such a call has found the cluster down, the next ones
// do not wait for it again; see outage.
func WithRetryLimit(ctx context.Context, limit time.Duration) context.Context {
	return context.WithValue(ctx, retryLimitKey{}, limit)
}

func hasFallback(ctx context.Context) bool { return ctx.Value(retryLimitKey{}) != nil }

func (c *Client) retryLimit(ctx context.Context) time.Duration {
	if c.outages.current(ctx) != nil {
		return 0
	}
	if limit, ok := ctx.Value(retryLimitKey{}).(time.Duration); ok {
		return min(limit, c.settings.RetryTimeout)
	}
	return c.settings.RetryTimeout
}

// do sends req until it succeeds, fails for good, or has been failing for the retry limit.
func (c *Client) do(ctx context.Context, req *request, out any) (http.Header, error) {
	if ctx.Err() != nil {
		return nil, interrupted(ctx)
	}
	pauses := newPauses()
	limit := c.retryLimit(ctx)
	// The clock starts at the first fault, which a blocking query can meet late.
	var giveUp time.Time
	var mayHaveLanded bool
	for {
		if trace := traceOf(ctx); trace.awaits(req) && mayHaveLanded {
			trace.InDoubt = true
		}
		header, err := c.attempt(ctx, req, out)
		fault, passing := asPassingFault(err)
		// A login has had retries of its own.
		if _, loggingIn := errors.AsType[loginFailure](err); !passing || loggingIn {
			return header, err
		}
		if c.outages.silence(ctx) != nil {
			return nil, fault
		}
		if req.costly != nil && fault.timeout && !fault.unsent {
			return nil, c.tookTooLong(req.costly)
		}
		if giveUp.IsZero() {
			giveUp = time.Now().Add(limit)
			if limit > 0 {
				host.From(ctx).Status(fmt.Sprintf("retrying for up to %s: %s", limit, fault.cause))
			}
		}
		mayHaveLanded = mayHaveLanded || !fault.unsent
		remaining := time.Until(giveUp)
		if remaining > 0 {
			if err := Sleep(ctx, min(pauses.NextBackOff(), remaining)); err != nil {
				return nil, fmt.Errorf("%w while retrying: %s", err, fault.cause)
			}
		}
		if mayHaveLanded && req.landed != nil {
			if landed, err := req.landed(ctx); landed || err != nil {
				return nil, err
			}
		}
		if remaining <= 0 {
			if limit > 0 && hasFallback(ctx) {
				c.outages.begin(fault, false)
			}
			fault.retriedFor = limit
			return nil, fault
		}
	}
}

func newPauses() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval: 200 * time.Millisecond, MaxInterval: 3 * time.Second,
		Multiplier: 1.6, RandomizationFactor: 0.3,
	}
}

// attempt sends req, and again only for as long as a refusal of the token may pass.
func (c *Client) attempt(ctx context.Context, req *request, out any) (http.Header, error) {
	if fault := c.outages.silence(ctx); fault != nil {
		return nil, fault
	}
	var denied denial
	pauses := newPauses()
	for {
		token, err := c.token(ctx, req)
		if err != nil {
			return nil, loginFailure{err}
		}
		header, err := c.send(ctx, req, token, out)
		c.noteClock(header)
		c.learn(ctx, req, err)
		if !IsForbidden(err) {
			return header, err
		}
		again, later := denied.passes(ctx, c, req, token)
		if !again {
			return nil, err
		}
		if later {
			host.From(ctx).Status("retrying: Nomad refuses a token that has just worked, as it does while a server restarts")
			if err := Sleep(ctx, min(pauses.NextBackOff(), time.Second)); err != nil {
				return nil, err
			}
		}
	}
}

// loginFailure is a call that was never sent, for want of a token.
type loginFailure struct{ error }

func (f loginFailure) Unwrap() error { return f.error }

// learn keeps what the outcome of a request says about the cluster and the token.
func (c *Client) learn(ctx context.Context, req *request, err error) {
	if err != nil && !IsNotFound(err) {
		c.noteSilence(ctx, err)
		return
	}
	c.outages.end()
	c.grants.note(req)
}

// Sleep pauses for d, or fails when ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return interrupted(ctx)
	}
}
