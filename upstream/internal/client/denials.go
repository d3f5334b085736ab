package client

import (
	"context"
	"net/http"
	"regexp"
	"sync"
	"time"

	"github.com/hashicorp/go-uuid"
)

// restartPatience bounds the retries of a 403. A server that has just restarted knows no tokens
// until it has replayed its log, and answers exactly as it does to a token that was revoked.
const restartPatience = 10 * time.Second

// grants remembers the requests that Nomad has allowed the provider's token.
type grants struct {
	mu      sync.Mutex
	allowed map[string]bool
}

// openRequest matches what Nomad answers without looking at the token.
var openRequest = regexp.MustCompile(`^GET /(v1/(regions|status/|acl/auth-methods)|\.well-known/)`)

func (r *request) scope() string { return r.String() + " " + r.query.Get("namespace") }

func (g *grants) note(req *request) {
	if req.token != nil || openRequest.MatchString(req.String()) {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.allowed == nil {
		g.allowed = map[string]bool{}
	}
	g.allowed[req.scope()] = true
}

// seen tells whether the token has worked at all, and whether for a request like req.
func (g *grants) seen(req *request) (anything, same bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.allowed) > 0, g.allowed[req.scope()]
}

// forget makes the calls that follow fail at once, so that a revoked token is waited for only once.
func (g *grants) forget() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.allowed = nil
}

// standing is what a server knows of a token.
type standing int

const (
	valid standing = iota
	unknown
	expired
)

func (c *Client) standingOf(ctx context.Context, token string) standing {
	_, err := c.send(ctx, c.newRequest(http.MethodGet, "/v1/acl/token/self", nil, nil), token, nil)
	// A workload identity is no UUID, and is not found there even when it is valid.
	_, notUUID := uuid.ParseUUID(token)
	switch {
	case Says(err, "token expired"):
		return expired
	case IsForbidden(err), IsUnreachable(err), IsNotFound(err) && notUUID == nil:
		return unknown
	}
	return valid
}

// denial follows the 403s of one call.
type denial struct {
	giveUp                    time.Time
	askedAgain, loggedInAgain bool
}

// passes tells whether a call that was just denied is worth another attempt, and whether that must
// wait for the server. A token that merely lacks a capability costs two more requests and no wait.
func (d *denial) passes(ctx context.Context, c *Client, req *request, token string) (again, later bool) {
	worked, workedForThis := c.grants.seen(req)
	if !worked || req.token != nil || req.mayBeDenied || d.askedAgain {
		return false, false
	}
	switch known := c.standingOf(ctx, token); {
	case known == expired:
		again, d.loggedInAgain = c.settings.Login != nil && !d.loggedInAgain, true
		c.session.discard(token)
		return again, false
	case known == valid && !workedForThis:
		// The server may have caught up between the two requests.
		d.askedAgain = true
		return true, false
	}
	limit := min(restartPatience, c.retryLimit(ctx))
	if d.giveUp.IsZero() {
		d.giveUp = time.Now().Add(limit)
	}
	if time.Now().Before(d.giveUp) {
		return true, true
	}
	if limit > 0 {
		c.grants.forget()
	}
	return false, false
}
