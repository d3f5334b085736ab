package connect_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
)

// newCertificates makes an authority and its certificates. The server's is not valid for 127.0.0.1,
// as is usual for Nomad.
func newCertificates(t *testing.T) *sandbox.TLSFiles {
	dir := t.TempDir()
	save := func(name, kind string, der []byte) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	authority := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	var authorityKey *ecdsa.PrivateKey
	issue := func(name string, template *x509.Certificate) (certificate, key string) {
		private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		require.NoError(t, err)
		if authorityKey == nil {
			authorityKey = private
		}
		template.Subject = pkix.Name{CommonName: name}
		template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
		signed, err := x509.CreateCertificate(rand.Reader, template, authority, &private.PublicKey, authorityKey)
		require.NoError(t, err)
		encodedKey, err := x509.MarshalECPrivateKey(private)
		require.NoError(t, err)
		return save(name+"/cert.pem", "CERTIFICATE", signed), save(name+".key", "EC PRIVATE KEY", encodedKey)
	}
	var files sandbox.TLSFiles
	files.CA, _ = issue("ca", authority)
	files.ServerCert, files.ServerKey = issue("server", &x509.Certificate{DNSNames: []string{"server.global.nomad", "localhost"}})
	files.ClientCert, files.ClientKey = issue("client", &x509.Certificate{DNSNames: []string{"cli.global.nomad"}})
	return &files
}

func readFile(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}
