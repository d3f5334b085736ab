package client

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests inject replies. The texts are those that real servers send.
func serve(t *testing.T, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := New(Settings{Address: server.URL, RequestTimeout: time.Minute})
	require.NoError(t, err)
	return c
}

func TestRepliesAreClassified(t *testing.T) {
	for _, reply := range []struct {
		status            int
		body              string
		passing, notFound bool
	}{
		{429, "Your IP is issuing too many concurrent connections", true, false},
		{500, "No cluster leader", true, false},
		{500, "rpc error: EOF", true, false},
		{500, "rpc error: failed to get conn: dial tcp 127.0.0.1:4647: connect: connection refused", true, false},
		{500, "rpc error: leadership lost while committing log", true, false},
		{503, "<html>no backend</html>", true, false},
		{500, `job "EOF" is in nonexistent namespace "No cluster leader"`, false, false},
		{500, "1 error occurred:\n\t* Missing job task groups\n\n", false, false},
		{500, "namespace not found", false, false},
		{404, "Namespace not found", false, true},
		{404, "ACL auth-method not found", false, true},
		{404, "404 page not found", false, false},
		{404, "Not Found", false, false},
		{404, "<h1>job not found</h1>", false, false},
		{404, "", false, false},
	} {
		c := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(reply.status)
			_, _ = io.WriteString(w, reply.body)
		})
		err := c.Get(t.Context(), "/v1/x", nil)
		require.Error(t, err)
		assert.Equal(t, reply.passing, IsUnreachable(err), reply)
		assert.Equal(t, reply.notFound, IsNotFound(err), reply)
		assert.NotContains(t, err.Error(), "error occurred")
	}
}

func TestNamesStayOnePathSegment(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprintf(w, "%q", r.URL.RequestURI()) })
	var seen string
	require.NoError(t, c.Get(t.Context(), Path("/v1/job", "a/b?c#é"), &seen, Namespace("x&region=y")))
	assert.Equal(t, "/v1/job/a%2Fb%3Fc%23%C3%A9?namespace=x%26region%3Dy", seen)
}

func TestWatchersLeaveConnectionsForOtherCalls(t *testing.T) {
	var blocked atomic.Int32
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("index") {
			blocked.Add(1)
			<-r.Context().Done()
		}
		_, _ = io.WriteString(w, "{}")
	})
	ctx, cancel := context.WithCancel(t.Context())
	var watchers sync.WaitGroup
	var polled atomic.Int32
	for range 200 {
		watchers.Go(func() {
			if _, err := c.Watch(ctx, "/v1/x", 7, nil); err == nil {
				polled.Add(1)
			}
		})
	}
	require.Eventually(t, func() bool { return polled.Load() == 200-maxBlockingQueries }, time.Minute, 10*time.Millisecond)
	assert.EqualValues(t, maxBlockingQueries, blocked.Load())
	cancel()
	watchers.Wait()
}

func TestListsOverAllNamespacesAreNotPaged(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprintf(w, "[%q]", r.URL.RawQuery) })
	for namespace, want := range map[string]string{"*": "namespace=%2A", "team": "namespace=team&per_page=500"} {
		asked, err := List[string](t.Context(), c, "/v1/vars", Namespace(namespace))
		require.NoError(t, err)
		assert.Equal(t, []string{want}, asked)
	}
}

func TestASilentClusterIsWaitedForOnce(t *testing.T) {
	var requests atomic.Int32
	var silent atomic.Bool
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/slow" || silent.Load() {
			<-r.Context().Done()
		}
		_, _ = io.WriteString(w, "{}")
	})
	next := c.http.Transport
	c.http.Transport = roundTripper(func(r *http.Request) (*http.Response, error) {
		requests.Add(1)
		return next.RoundTrip(r)
	})
	c.settings.RequestTimeout, c.settings.RetryTimeout = time.Second, time.Minute
	preview := WithRetryLimit(t.Context(), time.Minute)

	require.True(t, IsUnreachable(c.Get(WithRetryLimit(t.Context(), 0), "/v1/slow", nil)))
	require.NoError(t, c.Get(preview, "/v1/x", nil), "one slow request is no outage")

	silent.Store(true)
	requests.Store(0)
	for range 20 {
		err := c.Get(preview, "/v1/x", nil)
		require.True(t, IsUnreachable(err))
		require.ErrorContains(t, err, "no answer within 1s")
	}
	assert.EqualValues(t, 2, requests.Load(), "the first request, and the ping")

	silent.Store(false)
	require.NoError(t, c.Get(t.Context(), "/v1/x", nil), "a call with no fallback always tries")
	require.NoError(t, c.Get(preview, "/v1/x", nil))
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestNowIsByTheClustersClock(t *testing.T) {
	for _, ahead := range []time.Duration{-10 * time.Minute, 0, 10 * time.Minute} {
		c := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Date", time.Now().Add(ahead).UTC().Format(http.TimeFormat))
			_, _ = io.WriteString(w, "{}")
		})
		require.NoError(t, c.Get(t.Context(), "/v1/x", nil))
		assert.WithinDuration(t, time.Now().Add(ahead), c.Now(), time.Minute)
	}
}
