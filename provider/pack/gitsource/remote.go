package gitsource

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/client"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
)

// Azure DevOps serves only clients that ask for multi_ack, and this is go-git's one switch for that. It is
// off there because go-git cannot tell such a server what it has already, which a fetch here never does.
func init() { transport.UnsupportedCapabilities = []capability.Capability{capability.ThinPack} }

// remote is a repository, with the login for it.
type remote struct {
	url   string
	login githttp.BasicAuth
}

// connection is good for one download.
type connection struct {
	session transport.UploadPackSession
	refs    *packp.AdvRefs
}

// connect returns once the server has listed its refs, which it must do within patience.
func (r remote) connect(ctx context.Context, patience time.Duration) (connection, error) {
	type attempt struct {
		connection
		err error
	}
	// go-git opens an SSH connection with no deadline or context, so it can only be left behind.
	attempts, abandoned := make(chan attempt), make(chan struct{})
	defer close(abandoned)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	go func() {
		c, err := r.open(ctx)
		select {
		case attempts <- attempt{c, err}:
		case <-abandoned:
			c.close()
		}
	}()
	select {
	case a := <-attempts:
		if a.err != nil {
			a.close()
			return connection{}, r.failure(ctx, a.err)
		}
		return a.connection, nil
	case <-ctx.Done():
		return connection{}, r.failure(ctx, ctx.Err())
	}
}

func (r remote) open(ctx context.Context) (connection, error) {
	endpoint, err := transport.NewEndpoint(r.url)
	if err != nil {
		return connection{}, err
	}
	protocol, err := client.NewClient(endpoint)
	if err != nil {
		return connection{}, err
	}
	var login transport.AuthMethod
	switch {
	case endpoint.Protocol == "ssh":
		if login, err = newAgentLogin(endpoint.User); err != nil {
			return connection{}, err
		}
	case r.login != (githttp.BasicAuth{}):
		login = &r.login
	}
	session, err := protocol.NewUploadPackSession(endpoint, login)
	if err != nil {
		return connection{}, err
	}
	refs, err := session.AdvertisedReferencesContext(ctx)
	return connection{session, refs}, err
}

// close does not wait, as the other side may be stuck.
func (c connection) close() {
	if c.session != nil {
		go func() { _ = c.session.Close() }()
	}
}

// download writes a packfile with the wanted commits or tags, and with their history if that is asked for.
func (c connection) download(ctx context.Context, to io.Writer, wants []plumbing.Hash, history bool) error {
	offered := c.refs.Capabilities
	request := packp.NewUploadPackRequestFromCapabilities(offered)
	request.Wants = wants
	var problems []error
	if !history && offered.Supports(capability.Shallow) {
		request.Depth = packp.DepthCommits(1)
		problems = append(problems, request.Capabilities.Set(capability.Shallow))
	}
	if offered.Supports(capability.Filter) {
		request.Filter = packp.FilterBlobLimit(maxBytes+1, packp.BlobLimitPrefixNone)
		problems = append(problems, request.Capabilities.Set(capability.Filter))
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	response, err := c.session.UploadPack(ctx, request)
	if err != nil {
		return err
	}
	var packfile io.Reader = response
	switch {
	case request.Capabilities.Supports(capability.Sideband64k):
		packfile = sideband.NewDemuxer(sideband.Sideband64k, response)
	case request.Capabilities.Supports(capability.Sideband):
		packfile = sideband.NewDemuxer(sideband.Sideband, response)
	}
	_, err = io.Copy(to, packfile)
	return err
}

func (r remote) failure(ctx context.Context, err error) error {
	if unexpected, ok := errors.AsType[*plumbing.UnexpectedError](err); ok {
		err = unexpected.Err
	}
	reason := strings.TrimSpace(err.Error())
	switch connection, isConnection := errors.AsType[*net.OpError](err); {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		reason = "the server took too long"
	case ctx.Err() != nil:
		reason = "interrupted"
	case errors.Is(err, transport.ErrAuthenticationRequired), errors.Is(err, transport.ErrAuthorizationFailed):
		reason = "it does not exist, or needs a login. Give a secret `source` of the form https://user:token@host/..., or use ssh"
	case errors.Is(err, transport.ErrRepositoryNotFound):
		reason = "there is no such repository. A folder within one goes after //"
	case sshFailure(err) != "":
		reason = sshFailure(err)
	case isConnection:
		reason = connection.Err.Error()
	}
	return fmt.Errorf("cannot fetch %s: %s", r.url, reason)
}
