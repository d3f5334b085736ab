package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"
)

// Login exchanges a JWT for a Nomad token.
type Login struct {
	AuthMethod string
	JWT        string
}

// session is the token of the last login.
type session struct {
	// turn is a lock that a waiter can give up on.
	turn    chan struct{}
	secret  string
	renewAt time.Time
}

// token returns the token for req, logging in at first use and again before the token expires.
func (c *Client) token(ctx context.Context, req *request) (string, error) {
	if req.token != nil {
		return *req.token, nil
	}
	login := c.settings.Login
	if login == nil {
		return c.settings.Token, nil
	}
	select {
	case c.session.turn <- struct{}{}:
		defer func() { <-c.session.turn }()
	case <-ctx.Done():
		return "", interrupted(ctx)
	}
	if c.session.secret != "" && (c.session.renewAt.IsZero() || time.Now().Before(c.session.renewAt)) {
		return c.session.secret, nil
	}
	var token api.ACLToken
	body := api.ACLLoginRequest{AuthMethodName: login.AuthMethod, LoginToken: strings.TrimSpace(login.JWT)}
	if err := c.Put(ctx, "/v1/acl/login", body, &token, Token("")); err != nil {
		return "", loginError(login.AuthMethod, err)
	}
	c.session.secret = token.SecretID
	if token.ExpirationTime != nil {
		c.session.renewAt = time.Now().Add(token.ExpirationTime.Sub(token.CreateTime) / 2)
	}
	return token.SecretID, nil
}

func loginError(method string, err error) error {
	if failure, ok := errors.AsType[*Error](err); ok && failure.Body != "" && !failure.passing {
		// Not wrapped: a missing auth method must not pass for a missing resource.
		return fmt.Errorf("cannot log in with the auth method %q: %s; check the authJwt setting", method, failure.Body)
	}
	return fmt.Errorf("cannot log in with the auth method %q: %w", method, err)
}
