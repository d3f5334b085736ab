package client

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
)

// Indexes are the Raft indexes at which an object was made and last written.
type Indexes struct{ CreateIndex, ModifyIndex uint64 }

// Trace gathers the indexes from the replies to calls that are made anyway. Every kind of object has
// them, so the code of a kind need not pass them on.
type Trace struct {
	// Path is the object's, and Indexes are from the last read of it.
	Path string
	Indexes
	// Written is the index of the first write. It is 0 if the write is InDoubt.
	Written uint64
	// InDoubt says that a write was sent again, after an attempt that Nomad may have carried out.
	InDoubt bool
}

type traceKey struct{}

// WithTrace returns a context whose calls fill in a trace. They must not run at the same time.
func WithTrace(ctx context.Context, trace *Trace) context.Context {
	return context.WithValue(ctx, traceKey{}, trace)
}

func traceOf(ctx context.Context) *Trace {
	trace, _ := ctx.Value(traceKey{}).(*Trace)
	return trace
}

// awaits tells whether a request is the first write.
func (t *Trace) awaits(req *request) bool {
	return t != nil && t.Written == 0 && !t.InDoubt && req.method == http.MethodPut && req.path != loginPath
}

func (t *Trace) note(req *request, header http.Header, body []byte) {
	if t.awaits(req) {
		t.Written, _ = strconv.ParseUint(header.Get("X-Nomad-Index"), 10, 64)
	} else if t != nil && req.method == http.MethodGet && req.path == t.Path {
		_ = json.Unmarshal(body, &t.Indexes) // The call itself reports a body that is not JSON.
	}
}
