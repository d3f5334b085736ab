package histories_test

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// gate stands between one stack and the agent. It numbers a command's requests, upsets one of them,
// and has the world looked at after each write.
type gate struct {
	world *world
	// servers are two addresses of the cluster, each started at first use.
	servers [2]*httptest.Server

	mu       sync.Mutex
	step     step
	command  *command
	requests []request
}

// request is one that reads or writes what the history is about.
type request struct {
	text   string
	writes bool
}

func (g *gate) address(i int) string {
	if g.servers[i] == nil {
		g.servers[i] = httptest.NewServer(g)
	}
	return g.servers[i].URL
}

func (g *gate) open(st step, c *command) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.step, g.command, g.requests = st, c, nil
}

// shut returns the requests of the command that has ended.
func (g *gate) shut() []request {
	for _, server := range g.servers {
		if server != nil {
			server.CloseClientConnections()
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.command = nil
	return g.requests
}

func (g *gate) close() {
	for _, server := range g.servers {
		if server != nil {
			server.Close()
		}
	}
}

var (
	storesNothing = regexp.MustCompile(`^/v1/(jobs/parse|validate/job|job/.*/plan|search.*)$`)
	keyID         = regexp.MustCompile(`"kid":"..`)
)

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	path := r.URL.Path
	writes := r.Method != http.MethodGet && !storesNothing.MatchString(path)
	if !writes && (storesNothing.MatchString(path) || !strings.Contains(path, g.world.name) && !strings.HasPrefix(path, "/v1/var")) {
		g.forward(w, r, body)
		return
	}
	// The lock holds a command's other requests back while a step overlaps it.
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.command == nil {
		harness.ResetConnection(w, r, nil)
		return
	}
	g.requests = append(g.requests, request{r.Method + " " + path, writes})
	upset := ""
	if len(g.requests) == g.step.at {
		upset = g.step.upset
	}
	if other, ok := g.step.overlapping(); ok && upset != "" {
		g.world.overlap(g.step, other, g.requests)
	}
	reply := httptest.NewRecorder()
	if upset != killBefore && upset != refuse {
		g.forward(reply, r, body)
		if writes {
			g.world.wrote(g.step.actor, r, reply.Code)
		}
	}
	switch upset {
	case killBefore, killAfter:
		g.command.kill()
		g.command = nil
	case refuse:
		http.Error(w, "out of order", http.StatusInternalServerError)
	case loseReply:
		harness.ResetConnection(w, r, nil)
	default:
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = w.Write(reply.Body.Bytes())
	}
}

// forward fakes the rotation of keys, as a real one would reach all histories.
func (g *gate) forward(w http.ResponseWriter, r *http.Request, body []byte) {
	reply, content, err := g.world.send(r.Context(), r.Method, r.URL.RequestURI(), r.Header.Get("X-Nomad-Token"), bytes.NewReader(body))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	if rotations := g.world.rotations.Load(); rotations > 0 && r.URL.Path == "/.well-known/jwks.json" {
		content = keyID.ReplaceAll(content, []byte(`"kid":"r`+strconv.Itoa(int(rotations%10))))
	}
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(reply.StatusCode)
	_, _ = w.Write(content)
}
