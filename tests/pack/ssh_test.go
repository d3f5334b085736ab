package pack_test

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/puluminomad/pulumi-nomad/provider/pack/gitsource"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// listen serves each connection until the test ends, and returns the address.
func listen(t *testing.T, network, address string, serve func(net.Conn)) string {
	listener, err := net.Listen(network, address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				serve(connection)
				_ = connection.Close()
			}()
		}
	}()
	return listener.Addr().String()
}

func newKey(t *testing.T) (ed25519.PrivateKey, ssh.Signer) {
	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	signer, err := ssh.NewSignerFromKey(key)
	require.NoError(t, err)
	return key, signer
}

// serveSSH starts an SSH server that runs git's upload-pack for one user. Like most servers, it has a
// second host key, of a type that Go's client prefers.
func serveSSH(t *testing.T, r *registry, host ssh.Signer, user ssh.PublicKey) (address string) {
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if !slices.Equal(key.Marshal(), user.Marshal()) {
			return nil, errors.New("unknown key")
		}
		return &ssh.Permissions{}, nil
	}}
	otherKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	other, err := ssh.NewSignerFromKey(otherKey)
	require.NoError(t, err)
	config.AddHostKey(other)
	config.AddHostKey(host)
	return listen(t, "tcp", "127.0.0.1:0", func(connection net.Conn) {
		_, sessions, requests, err := ssh.NewServerConn(connection, config)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		for session := range sessions {
			channel, requests, err := session.Accept()
			if err != nil {
				return
			}
			request := <-requests
			if request != nil && request.Reply(strings.HasSuffix(string(request.Payload), "git-upload-pack '/team'"), nil) == nil {
				git := exec.Command("git", "upload-pack", r.dir)
				git.Stdin, git.Stdout, git.Stderr = channel, channel, channel.Stderr()
				_ = git.Run()
			}
			_ = channel.Close()
		}
	})
}

// It is not parallel, as go-git finds the agent and known_hosts in the environment.
func TestAPackOverSSH(t *testing.T) {
	r := newRegistry(t)
	commit := r.release("first")
	r.git("tag", "--annotate", "--message", "v1", "v1")
	r.release("second")
	_, host := newKey(t)
	userKey, user := newKey(t)
	address := serveSSH(t, r, host, user.PublicKey())
	source := "ssh://git@" + address + "/team//packs/shop"

	keys, dir := agent.NewKeyring(), t.TempDir()
	socket, knownHosts := filepath.Join(dir, "agent"), filepath.Join(dir, "known_hosts")
	t.Setenv("SSH_AUTH_SOCK", socket)
	t.Setenv("SSH_KNOWN_HOSTS", knownHosts)
	know := func(address string, key ssh.PublicKey) {
		require.NoError(t, os.WriteFile(knownHosts, []byte(knownhosts.Line([]string{address}, key)), 0o600))
	}
	refusal := func() string {
		_, err := fetch(t, t.TempDir(), source, "v1")
		require.Error(t, err)
		return err.Error()
	}

	require.Contains(t, refusal(), "no SSH agent answers")
	listen(t, "unix", socket, func(connection net.Conn) { _ = agent.ServeAgent(keys, connection) })
	know("elsewhere.invalid:22", host.PublicKey())
	require.Contains(t, refusal(), "not in known_hosts")
	know(address, user.PublicKey())
	require.Contains(t, refusal(), "the server's key is not the one in "+knownHosts+":1")
	know(address, host.PublicKey())
	require.Contains(t, refusal(), "takes no key of the SSH agent")
	require.NoError(t, keys.Add(agent.AddedKey{PrivateKey: userKey}))

	s := harness.NewStack(t)
	useNewCache(t, s)
	s.Setenv("SSH_AUTH_SOCK", socket)
	s.Setenv("SSH_KNOWN_HOSTS", knownHosts)
	s.Program(harness.Calls(map[string]string{"shop": fmt.Sprintf("getPack {source: %q, ref: v1}", source)}))
	s.Up()
	require.Subset(t, s.Outputs()["shop"], map[string]any{"commit": commit, "jobs": map[string]any{web: "first"}})

	silent := listen(t, "tcp", "127.0.0.1:0", func(connection net.Conn) { _, _ = io.Copy(io.Discard, connection) })
	for _, scheme := range []string{"ssh://git@", "git://", "http://"} {
		for _, ref := range []string{"v1", commit} {
			_, err := fetchWith(t, &gitsource.Cache{Dir: t.TempDir(), Patience: 50 * time.Millisecond}, scheme+silent+"/team", ref)
			require.ErrorContains(t, err, "the server took too long", scheme)
		}
	}
}
