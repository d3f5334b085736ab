package client

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

type retryLimitKey struct{}

// WithRetryLimit shortens the time for which calls under ctx retry, for callers that have a
// fallback when the cluster is not there.
func WithRetryLimit(ctx context.Context, limit time.Duration) context.Context {
	return context.WithValue(ctx, retryLimitKey{}, limit)
}

func (c *Client) retryLimit(ctx context.Context) time.Duration {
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
	token, err := c.token(ctx, req)
	if err != nil {
		return nil, err
	}
	pauses := backoff.ExponentialBackOff{
		InitialInterval: 200 * time.Millisecond, MaxInterval: 3 * time.Second,
		Multiplier: 1.6, RandomizationFactor: 0.3,
	}
	limit := c.retryLimit(ctx)
	// The clock starts at the first fault, which a blocking query can meet late.
	var giveUp time.Time
	var mayHaveLanded bool
	for {
		header, err := c.send(ctx, req, token, out)
		fault, passing := asPassingFault(err)
		if !passing {
			return header, err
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
			fault.retriedFor = limit
			return nil, fault
		}
	}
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
