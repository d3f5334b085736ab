// Package cluster tests the resources and functions that set a cluster up: the ACL system,
// namespaces, node pools, variables and the scheduler.
package cluster

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// nomad runs no tasks, and allows tokens that expire within a test.
var nomad = harness.Shared(sandbox.AgentConfig{
	Role: sandbox.Server, ExtraHCL: `acl { token_min_expiration_ttl = "1s" }`,
})

var oldNomad = harness.Shared(sandbox.AgentConfig{Role: sandbox.Server, Program: "nomad-old"})

var signingKey = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// quotedPEM returns PEM text as a YAML string on one line.
func quotedPEM(kind string, der []byte) string {
	return strconv.Quote(string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
}

func publicKey() string {
	return quotedPEM("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(&signingKey().PublicKey)))
}

func privateKey() string {
	return quotedPEM("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(signingKey()))
}

func certificate() string {
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(24 * time.Hour)}
	return quotedPEM("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, &signingKey().PublicKey, signingKey())))
}

// texts fills in the words that are the same for a whole test: KEY, URL_ (the agent's own address,
// where a setting needs one that is never called) and NAME, which no other test uses.
func texts(c *harness.Cluster) (name string, fill func(string) string) {
	name = harness.Name("t")
	return name, strings.NewReplacer(
		"PRIVATEKEY", privateKey(), "CERT", certificate(), "KEY", publicKey(), "URL_", c.Address, "NAME", name,
	).Replace
}

// requireErrors requires that each named resource has failed with a message that matches.
func requireErrors(t *testing.T, result harness.Result, patterns map[string]string) {
	t.Helper()
	for name, pattern := range patterns {
		result.RequireError(t, name, pattern)
	}
}
