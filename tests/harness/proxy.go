package harness

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Fault answers a request in Nomad's place. It may pass the request on to nomad.
type Fault func(w http.ResponseWriter, r *http.Request, nomad http.Handler)

// Always is a count of injections that is never used up.
const Always = -1

// Proxy stands in front of a real agent, records requests and injects faults.
type Proxy struct {
	// Address is for NOMAD_ADDR.
	Address string

	nomad    http.Handler
	mu       sync.Mutex
	rules    []*rule
	requests []string
}

type rule struct {
	pattern   *regexp.Regexp
	remaining int
	fault     Fault
}

// Proxy starts a proxy for the cluster.
func (c *Cluster) Proxy(t testing.TB) *Proxy {
	t.Helper()
	target, err := url.Parse(c.Address)
	require.NoError(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = log.New(io.Discard, "", 0)
	// Idle connections would count against the agent's limit, which all tests share.
	forward.Transport = &http.Transport{DisableKeepAlives: true}
	p := &Proxy{nomad: forward}
	server := httptest.NewServer(p)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	p.Address = server.URL
	return p
}

// Inject applies a fault to the next requests whose "METHOD /path" matches a regular expression.
func (p *Proxy) Inject(pattern string, times int, fault Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = append(p.rules, &rule{regexp.MustCompile(pattern), times, fault})
}

// Reset drops the faults and the record.
func (p *Proxy) Reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules, p.requests = nil, nil
}

// Requests returns the "METHOD /path" of the requests so far that match a regular expression.
func (p *Proxy) Requests(pattern string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var matching []string
	expression := regexp.MustCompile(pattern)
	for _, request := range p.requests {
		if expression.MatchString(request) {
			matching = append(matching, request)
		}
	}
	return matching
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if fault := p.record(r.Method + " " + r.URL.Path); fault != nil {
		fault(w, r, p.nomad)
		return
	}
	p.nomad.ServeHTTP(w, r)
}

func (p *Proxy) record(request string) Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = append(p.requests, request)
	for _, rule := range p.rules {
		if rule.remaining != 0 && rule.pattern.MatchString(request) {
			rule.remaining--
			return rule.fault
		}
	}
	return nil
}

// Reply answers with a status and a text, and Nomad sees nothing.
func Reply(status int, body string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// ResetConnection resets the connection, and Nomad sees nothing.
func ResetConnection(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_ = conn.(*net.TCPConn).SetLinger(0)
		_ = conn.Close()
	}
}

// LoseReply lets Nomad carry out the request, then resets the connection.
func LoseReply(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
	nomad.ServeHTTP(httptest.NewRecorder(), r)
	ResetConnection(w, r, nomad)
}

// Hang never answers.
func Hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	// The server notices that the client has gone only once the body is read.
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}
