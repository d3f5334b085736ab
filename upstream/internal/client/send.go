package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
)

// writeGrace lets a write in flight finish after Ctrl-C, so that its result reaches the state.
const writeGrace = time.Second

// send makes one attempt.
func (c *Client) send(ctx context.Context, req *request, token string, out any) (http.Header, error) {
	attemptCtx, cancel := c.attemptContext(ctx, req)
	defer cancel()
	httpReq, err := c.newHTTPRequest(attemptCtx, req, token)
	if err != nil {
		return nil, err
	}
	resp, err := c.http.Do(httpReq)
	if err != nil {
		return nil, c.connectionError(ctx, err)
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, c.connectionError(ctx, err)
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		return nil, c.responseError(req, resp, body)
	}
	traceOf(ctx).note(req, resp.Header, body)
	return resp.Header, c.decode(req, body, out)
}

func (c *Client) attemptContext(ctx context.Context, req *request) (context.Context, context.CancelFunc) {
	timeout := c.settings.RequestTimeout
	if req.blocks {
		// Nomad adds up to a sixteenth as jitter.
		timeout += req.wait + req.wait/16
	}
	if req.method == http.MethodGet {
		return context.WithTimeout(ctx, timeout)
	}
	attemptCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(writeGrace, cancel) })
	return attemptCtx, func() {
		stop()
		cancel()
	}
}

func (c *Client) newHTTPRequest(ctx context.Context, req *request, token string) (*http.Request, error) {
	var body io.Reader
	if req.body != nil {
		encoded, err := json.Marshal(req.body)
		if err != nil {
			return nil, err
		}
		body = bytes.NewReader(encoded)
	}
	target := c.endpoint.base + req.path
	if len(req.query) > 0 {
		target += "?" + req.query.Encode()
	}
	httpReq, err := http.NewRequestWithContext(ctx, req.method, target, body)
	if err != nil {
		return nil, err
	}
	if body != nil {
		httpReq.Header.Set("Content-Type", "application/json")
	}
	for name, values := range c.settings.Headers {
		httpReq.Header[name] = values
	}
	if name := c.settings.Headers.Get("Host"); name != "" {
		httpReq.Host = name
	}
	if token != "" {
		httpReq.Header.Set("X-Nomad-Token", token)
	}
	if user := c.endpoint.user; user != nil {
		password, _ := user.Password()
		httpReq.SetBasicAuth(user.Username(), password)
	} else if c.settings.HTTPAuth != "" {
		name, password, _ := strings.Cut(c.settings.HTTPAuth, ":")
		httpReq.SetBasicAuth(name, password)
	}
	return httpReq, nil
}

func (c *Client) decode(req *request, body []byte, out any) error {
	if plain, ok := out.(*[]byte); ok {
		*plain = body
		return nil
	}
	if len(bytes.TrimSpace(body)) == 0 && (out == nil || req.method != http.MethodGet) {
		return nil
	}
	// A login page in front of Nomad answers 200 as well, and must not pass for success.
	if out == nil {
		out = new(json.RawMessage)
	}
	if err := json.Unmarshal(body, out); err != nil {
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
			return c.unexpectedReply(req, "a value of another type in "+mismatch.Field)
		}
		return c.unexpectedReply(req, "something that is not Nomad's JSON")
	}
	return nil
}
