package gitsource

import (
	"errors"
	"fmt"
	"strings"

	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// agentLogin logs in with the keys of the SSH agent.
type agentLogin struct{ *gitssh.PublicKeysCallback }

func newAgentLogin(user string) (agentLogin, error) {
	keys, err := gitssh.NewSSHAgentAuth(user)
	if err != nil {
		return agentLogin{}, fmt.Errorf("no SSH agent answers. Start one, and give it your key with `ssh-add` (%w)", err)
	}
	return agentLogin{keys}, nil
}

// ClientConfig leaves the check of the host key to go-git's transport. Only then does that ask the
// server for a type of key that known_hosts has.
func (l agentLogin) ClientConfig() (*ssh.ClientConfig, error) {
	return &ssh.ClientConfig{User: l.User, Auth: []ssh.AuthMethod{ssh.PublicKeysCallback(l.Callback)}}, nil
}

// sshFailure words an error of the SSH handshake, and returns nothing for any other.
func sshFailure(err error) string {
	key, isKey := errors.AsType[*knownhosts.KeyError](err)
	switch {
	case isKey && len(key.Want) == 0:
		return "the server is not in known_hosts. Connect to it once with `ssh`, and check the key that it shows"
	case isKey:
		return fmt.Sprintf("the server's key is not the one in %s:%d. Find out why before you replace that line",
			key.Want[0].Filename, key.Want[0].Line)
	case strings.Contains(err.Error(), "ssh: unable to authenticate"):
		return "the server takes no key of the SSH agent. Add yours with `ssh-add`"
	}
	return ""
}
