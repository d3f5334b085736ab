package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

const loginPath = "/v1/acl/login"

// Login exchanges a JWT for a Nomad token.
type Login struct {
	AuthMethod string
	JWT        string
	// The other fields come from the environment, and stand in once JWT has expired: a refresh or a
	// destroy is configured from the state, with the JWT of the last update.
	FreshJWT string
	// FreshJWTFile is read at each login, as something may keep renewing it.
	FreshJWTFile string
	FreshToken   string
}

// session holds the token of the last login.
type session struct {
	// turn is a lock that a waiter can give up on.
	turn   chan struct{}
	latest atomic.Pointer[lease]
}

// lease is a token with its times, which are zero when it lasts for ever.
type lease struct {
	secret          string
	renewAt, endsAt time.Time
}

// discard makes the next call log in, unless another call has done so since it used secret.
func (s *session) discard(secret string) {
	if held := s.latest.Load(); held != nil && held.secret == secret {
		s.latest.CompareAndSwap(held, nil)
	}
}

// token returns the token for req, logging in at first use and again before the token expires.
func (c *Client) token(ctx context.Context, req *request) (string, error) {
	if req.token != nil {
		return *req.token, nil
	}
	if c.settings.Login == nil {
		return c.settings.Token, nil
	}
	select {
	case c.session.turn <- struct{}{}:
		defer func() { <-c.session.turn }()
	case <-ctx.Done():
		return "", interrupted(ctx)
	}
	held := c.session.latest.Load()
	if held != nil && (held.renewAt.IsZero() || time.Now().Before(held.renewAt)) {
		return held.secret, nil
	}
	next, err := c.logIn(ctx)
	switch fallback := c.settings.Login.FreshToken; {
	case err == nil:
	case held != nil && time.Now().Before(held.endsAt):
		// A JWT often expires long before the token that it was exchanged for.
		next = &lease{held.secret, time.Now().Add(time.Until(held.endsAt) / 2), held.endsAt}
	case jwtExpired(err) && fallback != "":
		host.From(ctx).Warn("the JWT of authJwt has expired, so the token in NOMAD_TOKEN is used")
		next = &lease{secret: fallback}
	default:
		return "", loginError(c.settings.Login.AuthMethod, err)
	}
	c.session.latest.Store(next)
	return next.secret, nil
}

func (c *Client) logIn(ctx context.Context) (*lease, error) {
	login := c.settings.Login
	granted, err := c.exchange(ctx, login.JWT)
	if !jwtExpired(err) || cmp.Or(login.FreshJWTFile, login.FreshJWT) == "" {
		return granted, err
	}
	if login.FreshJWTFile == "" {
		return c.exchange(ctx, login.FreshJWT)
	}
	jwt, err := os.ReadFile(login.FreshJWTFile)
	if err != nil {
		// The system's error would quote a JWT that was given in place of its path.
		return nil, fmt.Errorf("its JWT has expired, and the file in NOMAD_LOGIN_TOKEN_FILE cannot be read: %w", errors.Unwrap(err))
	}
	return c.exchange(ctx, strings.TrimPrefix(string(jwt), "\uFEFF"))
}

func (c *Client) exchange(ctx context.Context, jwt string) (*lease, error) {
	var token api.ACLToken
	body := api.ACLLoginRequest{AuthMethodName: c.settings.Login.AuthMethod, LoginToken: strings.TrimSpace(jwt)}
	asked := time.Now()
	if err := c.Put(ctx, loginPath, body, &token, Token("")); err != nil {
		return nil, err
	}
	// A token that Nomad has just issued counts as one that has worked.
	c.grants.note(c.newRequest(http.MethodPut, loginPath, nil, nil))
	granted := &lease{secret: token.SecretID}
	if token.ExpirationTime != nil {
		// Both times are the server's, so our own clock may be off.
		life := token.ExpirationTime.Sub(token.CreateTime)
		granted.renewAt, granted.endsAt = asked.Add(life/2), asked.Add(life)
	}
	return granted, nil
}

func jwtExpired(err error) bool { return Says(err, "is expired") }

func loginError(method string, err error) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok || failure.Body == "" || failure.passing {
		return fmt.Errorf("cannot log in with the auth method %q: %w", method, err)
	}
	remedy := "check the authJwt setting"
	if jwtExpired(err) {
		remedy = "give a fresh JWT in the authJwt setting or in NOMAD_LOGIN_TOKEN, which a refresh or a destroy needs " +
			"as it takes the setting from the state"
	}
	// Not wrapped: a missing auth method must not pass for a missing resource.
	return fmt.Errorf("cannot log in with the auth method %q: %s; %s", method, failure.Body, remedy)
}
