package client

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	// outageMemory is how long an outage is believed when nothing else is heard from the cluster.
	outageMemory = 5 * time.Minute
	// pingTimeout is for a request that costs a working agent nothing.
	pingTimeout = 2 * time.Second
)

// outage is a cluster that a call under WithRetryLimit found down. The calls like it that follow do
// not wait for it again, so a preview pays for an outage once and not once a resource. Any call
// that succeeds ends it.
type outage struct {
	fault Error
	until time.Time
	// silent means that requests time out, so that even one attempt is slow.
	silent bool
}

type outages struct{ latest atomic.Pointer[outage] }

// current returns the outage that a call under ctx should heed, or nil.
func (o *outages) current(ctx context.Context) *outage {
	if latest := o.latest.Load(); latest != nil && hasFallback(ctx) && time.Now().Before(latest.until) {
		return latest
	}
	return nil
}

// silence returns the error of a call under ctx that need not even be tried, or nil.
func (o *outages) silence(ctx context.Context) *Error {
	if down := o.current(ctx); down != nil && down.silent {
		return new(down.fault)
	}
	return nil
}

func (o *outages) begin(fault *Error, silent bool) {
	o.latest.Store(&outage{fault: *fault, until: time.Now().Add(outageMemory), silent: silent})
}

func (o *outages) end() { o.latest.Store(nil) }

// noteSilence begins an outage after an attempt that timed out, unless only that request was slow.
func (c *Client) noteSilence(ctx context.Context, err error) {
	if !hasFallback(ctx) || !timedOut(err) || c.outages.silence(ctx) != nil {
		return
	}
	pingCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), pingTimeout)
	defer cancel()
	if _, pingErr := c.send(pingCtx, c.newRequest(http.MethodGet, "/v1/regions", nil, nil), "", nil); !timedOut(pingErr) {
		return
	}
	fault, passing := asPassingFault(err)
	if !passing {
		fault = c.unreachable("it does not answer")
	}
	c.outages.begin(fault, true)
}

func timedOut(err error) bool {
	fault, passing := asPassingFault(err)
	return passing && fault.timeout || errors.Is(err, context.DeadlineExceeded)
}
