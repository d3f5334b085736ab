package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"
	"golang.org/x/net/http/httpguts"
)

const dialTimeout = 10 * time.Second

// TLS holds certificates as files or as PEM text.
type TLS struct {
	CAFile, CAPath, CAPEM string
	CertFile, CertPEM     string
	KeyFile, KeyPEM       string
	ServerName            string
	SkipVerify            bool
}

type endpoint struct {
	base    string
	display string
	socket  string
	user    *url.Userinfo
}

// parseAddress ignores a path after the host, as Nomad's CLI does. Its errors do not quote the
// address, which can hold a password.
func parseAddress(address string) (endpoint, error) {
	address = strings.TrimSpace(address)
	if socket, ok := strings.CutPrefix(address, "unix://"); ok && socket != "" {
		return endpoint{base: "http://127.0.0.1", display: address, socket: socket}, nil
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return endpoint{}, errors.New("the Nomad address is not valid: give it as http://host:port, " +
			"https://host:port or unix:///path/to/socket, in the provider's settings or NOMAD_ADDR")
	}
	base := parsed.Scheme + "://" + parsed.Host
	return endpoint{base: base, display: base, user: parsed.User}, nil
}

func checkHeaders(settings Settings) error {
	if !httpguts.ValidHeaderFieldValue(settings.Token) {
		return errors.New("the Nomad token holds a line break or a control character: check secretId or NOMAD_TOKEN")
	}
	for name, values := range settings.Headers {
		if !httpguts.ValidHeaderFieldName(name) {
			return errors.New("a header's name is not valid: use letters, digits and hyphens, with no colon")
		}
		for _, value := range values {
			if !httpguts.ValidHeaderFieldValue(value) {
				return fmt.Errorf("the value of the header %s holds a line break or a control character: remove it", name)
			}
		}
	}
	return nil
}

func newHTTPClient(target endpoint, settings TLS) (*http.Client, error) {
	dialer := &net.Dialer{Timeout: dialTimeout}
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dialer.DialContext,
		TLSClientConfig:     &tls.Config{MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout: dialTimeout,
		MaxConnsPerHost:     maxConnections,
		MaxIdleConnsPerHost: maxConnections,
		// Idle connections count against Nomad's limit too.
		IdleConnTimeout: 5 * time.Second,
	}
	if target.socket != "" {
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return dialer.DialContext(ctx, "unix", target.socket)
		}
	}
	httpClient := &http.Client{
		Transport: transport,
		// Following would turn a write into a read, and hand the token to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	err := configureTLS(httpClient, transport.TLSClientConfig, settings)
	httpClient.Transport = shareConnections(transport)
	return httpClient, err
}

func configureTLS(httpClient *http.Client, config *tls.Config, settings TLS) error {
	err := api.ConfigureTLS(httpClient, &api.TLSConfig{
		CACert: settings.CAFile, CAPath: settings.CAPath, CACertPEM: []byte(settings.CAPEM),
		TLSServerName: settings.ServerName, Insecure: settings.SkipVerify,
	})
	if err != nil {
		return fmt.Errorf("cannot load the CA certificate (%s): check caFile, caPem, NOMAD_CACERT or NOMAD_CAPATH",
			strings.TrimPrefix(err.Error(), "Error loading CA File: "))
	}
	certificate, err := pemOrFile(settings.CertPEM, settings.CertFile, "client certificate", "certFile or NOMAD_CLIENT_CERT")
	if err != nil {
		return err
	}
	key, err := pemOrFile(settings.KeyPEM, settings.KeyFile, "client key", "keyFile or NOMAD_CLIENT_KEY")
	if err != nil || len(certificate)+len(key) == 0 {
		return err
	}
	if len(certificate) == 0 || len(key) == 0 {
		return errors.New("a client certificate and its key go together: set certFile or certPem, and keyFile or keyPem")
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return fmt.Errorf("cannot use the client certificate (%s): give a PEM certificate and its own key",
			strings.TrimPrefix(err.Error(), "tls: "))
	}
	config.Certificates = []tls.Certificate{pair}
	return nil
}

func pemOrFile(text, file, what, settings string) ([]byte, error) {
	if text != "" || file == "" {
		return []byte(text), nil
	}
	// The error would otherwise quote a key that was pasted in place of its path.
	if strings.Contains(file, "-----BEGIN") {
		return nil, fmt.Errorf("%s holds PEM text, not a path: give the %s as certPem or keyPem", settings, what)
	}
	content, err := os.ReadFile(file)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read the %s %s (%w): check %s", what, file, failure.Err, settings)
	}
	return content, err
}
