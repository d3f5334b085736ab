// Package fake stands in for Nomad and for the host in unit tests. It knows nothing of Nomad: a test
// gives each reply, in the words of a real server. What Nomad really does is tested under tests/.
package fake

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

// Reply is the answer to one request. Its status is 200 when zero.
type Reply struct {
	Status int
	Body   string
	// Lost closes the connection in place of an answer.
	Lost bool
}

// Replies holds the answers to each "METHOD /path", in their order. The last one repeats.
type Replies map[string][]Reply

// OK is a successful answer for each body.
func OK(bodies ...string) []Reply {
	var replies []Reply
	for _, body := range bodies {
		replies = append(replies, Reply{Body: body})
	}
	return replies
}

// Refuse is one failure.
func Refuse(status int, body string) []Reply { return []Reply{{Status: status, Body: body}} }

// Request is what a client has sent.
type Request struct {
	Query url.Values
	Body  string
}

// Nomad serves Replies. A request that has none fails the test.
type Nomad struct {
	Client *client.Client

	t        testing.TB
	replies  Replies
	mu       sync.Mutex
	requests map[string][]Request
}

// NewNomad starts a server, and makes a client for it from the other settings.
func NewNomad(t testing.TB, settings client.Settings, replies Replies) *Nomad {
	n := &Nomad{t: t, replies: replies, requests: map[string][]Request{}}
	server := httptest.NewServer(n)
	t.Cleanup(server.Close)
	settings.Address = server.URL
	settings.RequestTimeout = time.Minute
	var err error
	n.Client, err = client.New(settings)
	require.NoError(t, err)
	return n
}

// Requests returns those so far to a "METHOD /path".
func (n *Nomad) Requests(call string) []Request {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.requests[call])
}

func (n *Nomad) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	call := r.Method + " " + r.URL.Path
	body, _ := io.ReadAll(r.Body)
	n.mu.Lock()
	earlier := len(n.requests[call])
	n.requests[call] = append(n.requests[call], Request{r.URL.Query(), string(body)})
	n.mu.Unlock()

	replies := n.replies[call]
	if len(replies) == 0 {
		n.t.Errorf("the test has no reply for %s", call)
		w.WriteHeader(http.StatusNotImplemented)
		return
	}
	reply := replies[min(earlier, len(replies)-1)]
	if reply.Lost {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	_, _ = io.WriteString(w, reply.Body)
}
