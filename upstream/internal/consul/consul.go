// Package consul reads the health checks of an allocation from Consul. What it finds only explains a
// rollout, and never decides one, so it makes one attempt and words its errors as remarks.
package consul

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
)

const (
	maxReply = 16 << 20
	// Passing is the status of a check that succeeds. The others are "warning" and "critical".
	Passing = "passing"
)

// Settings says how to reach Consul. Without an address nothing is dialled.
type Settings struct {
	// Address is host:port or a URL, as in CONSUL_HTTP_ADDR.
	Address string
	// HTTPS is for an address with no scheme.
	HTTPS            bool
	Token, TokenFile string
	HTTPAuth         string
	Namespace        string
	TLS              api.TLSConfig
}

// Check is the state of one health check.
type Check struct {
	CheckID, Name, Type    string
	Status, Output         string
	ServiceID, ServiceName string
}

// Query names the checks of one allocation.
type Query struct {
	AllocationID string
	// Services are the names that the job gives, which may hold variables of the node.
	Services []string
	// Namespace is the job's in Consul Enterprise, if it names one.
	Namespace string
}

// Checks returns the checks that Consul shows of an allocation. To a token that may not read a service
// it shows none, without an error.
func (s Settings) Checks(ctx context.Context, q Query) ([]Check, error) {
	c, err := s.connect()
	if err != nil {
		return nil, err
	}
	defer c.http.CloseIdleConnections()
	// Nomad puts the allocation's ID into that of each service.
	params := url.Values{"filter": {fmt.Sprintf("ServiceID matches %q", q.AllocationID)}}
	if namespace := cmp.Or(q.Namespace, s.Namespace); namespace != "" && namespace != "default" {
		params.Set("ns", namespace)
	}
	var checks []Check
	for _, path := range catalogPaths(q.Services) {
		var found []Check
		if err := c.get(ctx, path, params, &found); err != nil {
			return nil, err
		}
		checks = append(checks, found...)
	}
	checks = slices.DeleteFunc(checks, func(check Check) bool { return !strings.Contains(check.ServiceID, q.AllocationID) })
	if !slices.ContainsFunc(checks, func(check Check) bool { return check.Status != Passing }) {
		return checks, nil
	}
	// While a check's status stays the same, its agent tells the servers of new output only every few
	// minutes. If this agent is the one that runs the check, it knows better.
	var own map[string]Check
	_ = c.get(ctx, "/v1/agent/checks", params, &own)
	for i, check := range checks {
		if fresh, found := own[check.CheckID]; found {
			checks[i] = fresh
		}
	}
	return checks, nil
}

// catalogPaths asks by service where the names are known, as a cluster can have very many checks.
func catalogPaths(services []string) []string {
	var paths []string
	for _, name := range services {
		if strings.Contains(name, "${") {
			return []string{"/v1/health/state/any"}
		}
		paths = append(paths, "/v1/health/checks/"+url.PathEscape(name))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

type connection struct {
	base   string
	header http.Header
	auth   string
	http   *http.Client
}

func (s Settings) connect() (*connection, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{MinVersion: tls.VersionTLS12}}
	c := &connection{base: strings.TrimRight(strings.TrimSpace(s.Address), "/"), header: http.Header{}, auth: s.HTTPAuth, http: &http.Client{
		Transport: transport,
		// Following would hand the token to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if socket, isSocket := strings.CutPrefix(c.base, "unix://"); isSocket {
		c.base, transport.Proxy = "http://consul", nil
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		}
	} else if !strings.Contains(c.base, "://") && s.HTTPS {
		c.base = "https://" + c.base
	} else if !strings.Contains(c.base, "://") {
		c.base = "http://" + c.base
	}
	// No error quotes the address or a certificate's path, which may hold a password or a pasted key.
	if parsed, err := url.Parse(c.base); err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("its address is not valid: check consul.address or CONSUL_HTTP_ADDR")
	}
	if api.ConfigureTLS(c.http, &s.TLS) != nil {
		return nil, errors.New("its certificates cannot be loaded: check the consul setting, or CONSUL_CACERT, " +
			"CONSUL_CLIENT_CERT and CONSUL_CLIENT_KEY")
	}
	token := s.Token
	if s.TokenFile != "" {
		content, err := os.ReadFile(s.TokenFile)
		if err != nil {
			return nil, errors.New("the file CONSUL_HTTP_TOKEN_FILE cannot be read")
		}
		token = string(content)
	}
	if token = strings.TrimSpace(token); token != "" {
		c.header.Set("X-Consul-Token", token)
	}
	return c, nil
}

func (c *connection) get(ctx context.Context, path string, params url.Values, out any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base+path+"?"+params.Encode(), nil)
	if err != nil {
		return errors.New("the service's name does not fit in a URL")
	}
	request.Header = c.header.Clone()
	if c.auth != "" {
		user, password, _ := strings.Cut(c.auth, ":")
		request.SetBasicAuth(user, password)
	}
	response, err := c.http.Do(request)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return errors.New("its certificate is not trusted: check consul.caFile or CONSUL_CACERT, and the server name")
	}
	if err != nil {
		return errors.New("it does not answer")
	}
	defer func() { _ = response.Body.Close() }()
	switch {
	case response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusUnauthorized:
		return errors.New("it refuses the token: check consul.token or CONSUL_HTTP_TOKEN")
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("it answers with status %d", response.StatusCode)
	case json.NewDecoder(io.LimitReader(response.Body, maxReply)).Decode(out) != nil:
		return errors.New("its answer is not Consul's JSON")
	}
	return nil
}
