package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
)

// connectionError explains an attempt that got no reply.
func (c *Client) connectionError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return interrupted(ctx)
	}
	if cause, remedy := explainTLS(err); cause != "" {
		return &Error{cause: fmt.Sprintf("cannot set up TLS with Nomad at %s: %s", c.Address(), cause), remedy: remedy}
	}
	fault := c.unreachable(c.explainNetwork(err))
	operation, ok := errors.AsType[*net.OpError](err)
	fault.unsent = ok && operation.Op == "dial"
	network, ok := errors.AsType[net.Error](err)
	fault.timeout = ok && network.Timeout()
	return fault
}

func (c *Client) unreachable(why string) *Error {
	return &Error{
		cause:   fmt.Sprintf("cannot reach Nomad at %s: %s", c.Address(), why),
		remedy:  "check the address setting or NOMAD_ADDR, and that the agent is running",
		passing: true,
	}
}

func (c *Client) explainNetwork(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "the host name does not resolve"
	}
	if system, ok := errors.AsType[*os.SyscallError](err); ok {
		return system.Err.Error()
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("no answer within %s, the requestTimeout setting", c.settings.RequestTimeout)
	}
	if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		return "the connection timed out"
	}
	return "the connection ended without an answer"
}

func explainTLS(err error) (cause, remedy string) {
	if mismatch, ok := errors.AsType[x509.HostnameError](err); ok {
		return fmt.Sprintf("its certificate is for %s, not for %s", certificateNames(mismatch.Certificate), mismatch.Host),
			"set tlsServerName or NOMAD_TLS_SERVER_NAME to one of those names"
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return "its certificate has expired or is not valid yet", "renew it, or check this machine's clock"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not signed by a trusted authority",
			"set caFile, caPem or NOMAD_CACERT to the cluster's CA certificate"
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok && operation.Op == "remote error" {
		return fmt.Sprintf("it refused the client (%s)", strings.TrimPrefix(operation.Err.Error(), "tls: ")),
			"set certFile and keyFile, or certPem and keyPem, to a client certificate signed by the cluster's CA"
	}
	// net/http replaces the typed error with this text.
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	if notTLS || strings.Contains(err.Error(), "HTTP response to HTTPS client") {
		return "it does not speak TLS", "start the address with http://"
	}
	return "", ""
}

func certificateNames(certificate *x509.Certificate) string {
	names := append([]string(nil), certificate.DNSNames...)
	for _, ip := range certificate.IPAddresses {
		names = append(names, ip.String())
	}
	if len(names) == 0 {
		return "no host name"
	}
	return strings.Join(names, ", ")
}
