package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// ErrNotFound stands for an object that does not exist. Finders wrap it when they learn that from
// something other than a 404.
var ErrNotFound = errors.New("not found")

// Error is a failed call.
type Error struct {
	// Status is the HTTP status, or 0 when no reply came.
	Status int
	// Body is Nomad's own message. It is empty when the reply was a document, which may hold secrets.
	Body string

	cause  string
	remedy string

	notFound   bool
	forbidden  bool
	timeout    bool
	passing    bool
	unsent     bool
	retriedFor time.Duration
}

func (e *Error) Error() string {
	text := e.cause
	if e.retriedFor > 0 {
		text += fmt.Sprintf(" (retried for %s, the retryTimeout setting)", e.retriedFor)
	}
	if e.remedy != "" {
		text += "; " + e.remedy
	}
	return text
}

// Is makes Nomad's own not-found replies match ErrNotFound.
func (e *Error) Is(target error) bool { return target == ErrNotFound && e.notFound }

// IsNotFound tells whether Nomad said that the object does not exist. A 404 from a proxy or for an
// unknown endpoint does not count.
func IsNotFound(err error) bool { return errors.Is(err, ErrNotFound) }

// IsForbidden tells whether Nomad refused the token. A 403 for another reason does not count.
func IsForbidden(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.forbidden
}

// IsUnreachable tells whether the cluster was down or leaderless for as long as the call retried.
func IsUnreachable(err error) bool {
	_, passing := asPassingFault(err)
	return passing
}

// HasStatus tells whether the call was answered with an HTTP status.
func HasStatus(err error, status int) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Status == status
}

// Says tells whether Nomad's message holds text. Nomad sends most refusals as 500, so only the text
// tells them apart.
func Says(err error, text string) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && strings.Contains(failure.Body, text)
}

func asPassingFault(err error) (*Error, bool) {
	failure, ok := errors.AsType[*Error](err)
	return failure, ok && failure.passing
}

// interruption words the end of a context for the user, and still matches the context's error.
type interruption struct{ error }

func interrupted(ctx context.Context) error { return interruption{ctx.Err()} }

func (i interruption) Unwrap() error { return i.error }

func (i interruption) Error() string {
	if errors.Is(i.error, context.DeadlineExceeded) {
		return "timed out (the customTimeouts option allows more time)"
	}
	return "interrupted"
}

var (
	missingObject = regexp.MustCompile(`(?i)^(rpc error: )*(ACL )?(job( source| versions| scale status| summary)?|` +
		`namespace|node( pool)?|policy|role|token|auth[- ]method|binding rule|variable|volume|plugin|quota|` +
		`sentinel policy|scaling policy|eval(uation)?|deployment|alloc(ation)?) not found\b`)
	clusterFault = regexp.MustCompile(`(?i)^(rpc error: |failed to [a-z ]+: )*(no cluster leader|no servers|` +
		`leadership (lost|transfer in progress)|node is not the leader|not ready to serve consistent reads|` +
		`raft is already shutdown|timed out enqueuing operation|failed to get conn|(unexpected )?EOF$|` +
		`(session shutdown|stream closed|connection is shut down|i/o deadline reached)|(read|write|dial) tcp|` +
		`.*keyring has not been initialized|.*no active key)`)
)

const maxMessageLength = 8000

func (c *Client) responseError(req *request, resp *http.Response, body []byte) *Error {
	e := &Error{Status: resp.StatusCode, Body: plainMessage(body)}
	e.cause = strings.TrimSuffix(fmt.Sprintf("%s answered %s with %s: %s", c.Address(), req, resp.Status, e.Body), ": ")
	switch status := resp.StatusCode; {
	case status < http.StatusBadRequest:
		e.cause = fmt.Sprintf("%s redirected %s%s, which is never followed", c.Address(), req, redirectTarget(resp))
		e.remedy = "set address to where Nomad itself answers, with the right scheme"
	case status == http.StatusUnauthorized:
		e.remedy = "check the httpAuth and headers settings"
	case status == http.StatusForbidden && tokenRefusal.MatchString(e.Body):
		e.explainRefusedToken(req)
	case status == http.StatusNotFound && missingObject.MatchString(e.Body):
		e.notFound, e.cause = true, e.Body
	case status == http.StatusNotFound && len(body) == 0:
		e.remedy = "either this Nomad is too old for that, or the address is not Nomad's"
	case status == http.StatusNotFound:
		e.remedy = "check that the address is Nomad's"
	case status == http.StatusTooManyRequests:
		e.passing, e.unsent = true, true
	case status == http.StatusBadGateway, status == http.StatusServiceUnavailable, status == http.StatusGatewayTimeout,
		status == http.StatusInternalServerError && clusterFault.MatchString(e.Body):
		e.passing = true
	case status == http.StatusNotImplemented, strings.Contains(e.Body, "unlicensed"):
		e.cause, e.remedy = "this needs Nomad Enterprise", "Nomad said: "+e.Body
	case strings.Contains(e.Body, "HTTP request to an HTTPS server"):
		e.cause, e.remedy = c.Address()+" expects TLS", "start the address with https://"
	case strings.Contains(e.Body, "No path to region"):
		e.cause = fmt.Sprintf("Nomad has no path to the region %q", req.query.Get("region"))
		e.remedy = "check the region setting and NOMAD_REGION against getRegions"
	case e.Body != "":
		e.cause = "Nomad refused: " + e.Body
	}
	return e
}

var (
	errorCount  = regexp.MustCompile(`(rpc error: )|(\d+ errors? occurred:\s*(\* )?)`)
	errorBullet = regexp.MustCompile(`\s*\n\s*\* `)
)

// plainMessage keeps Nomad's text and drops documents: HTML is noise, and JSON can hold secrets.
func plainMessage(body []byte) string {
	text := strings.TrimSpace(string(body))
	if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "<") && !strings.HasPrefix(text, "<nil>") {
		return ""
	}
	if errorCount.MatchString(text) {
		text = errorBullet.ReplaceAllString(errorCount.ReplaceAllString(text, ""), "; ")
	}
	if len(text) > maxMessageLength {
		text = strings.ToValidUTF8(text[:maxMessageLength], "") + "…"
	}
	return text
}

// redirectTarget leaves out the path and the query, where a login page puts its own secrets.
func redirectTarget(resp *http.Response) string {
	target, err := url.Parse(resp.Header.Get("Location"))
	if err != nil || target.Host == "" {
		return ""
	}
	return " to " + target.Scheme + "://" + target.Host
}

func (c *Client) unexpectedReply(req *request, what string) error {
	return &Error{
		Status: http.StatusOK,
		cause:  fmt.Sprintf("%s answered %s with %s", c.Address(), req, what),
		remedy: "check that the address is Nomad's, and that no proxy answers in its place",
	}
}
