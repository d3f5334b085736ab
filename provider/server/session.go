package server

import (
	"context"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/grpc/status"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

// session is the outermost layer, and lasts for one command of the CLI. It gives each call its host,
// ends it on Ctrl-C, which the bridge ignores, and words its error for the user.
type session struct {
	engine  *provider.HostClient
	running context.Context
	cancel  context.CancelFunc
	// secrets holds those of all calls so far.
	secrets *redact.Redactor
}

func newSession(engine *provider.HostClient) *session {
	s := &session{secrets: redact.New(nil)}
	s.connect(engine)
	return s
}

func (s *session) connect(engine *provider.HostClient) {
	s.engine = engine
	s.running, s.cancel = context.WithCancel(context.Background())
}

func (s *session) serve(ctx context.Context, c call, next handler) (result, error) {
	known := newCallSecrets(c, s.secrets)
	c.planning, c.request = &planning{call: c}, ctx
	h := host.From(ctx)
	h.Reporter, h.Secrets, h.Planner = reporter{context.WithoutCancel(ctx), s.engine, c.urn, known.redactor}, known, c.planning
	ctx, cancel := context.WithCancel(host.With(ctx, h))
	defer cancel()
	defer context.AfterFunc(s.running, cancel)()

	r, err := next(ctx, c)
	s.secrets.AddSecrets(revealedBy(c, r)...)
	for _, failure := range r.failures {
		failure.Reason = known.redactor.Message(failure.GetReason())
	}
	if err != nil {
		failure := status.Convert(err)
		err = status.Error(failure.Code(), known.redactor.Message(plainError(failure.Message(), c.urn)))
	}
	return r, err
}

var bridgeFraming = regexp.MustCompile(`^(invoking \S+: )?(1 error occurred:\s*\* )*`)

// plainError drops the bridge's framing, which repeats what the CLI shows around the message.
func plainError(message string, urn resource.URN) string {
	if verb, rest, ok := strings.Cut(message, " "+string(urn)+": "); ok && !strings.Contains(verb, " ") {
		message = rest
	}
	return strings.TrimSpace(bridgeFraming.ReplaceAllString(message, ""))
}

// reporter is a call's host.Reporter.
type reporter struct {
	// ctx outlives Ctrl-C and the call, so that last words still arrive.
	ctx      context.Context
	engine   *provider.HostClient
	urn      resource.URN
	redactor *redact.Redactor
}

func (r reporter) Status(message string) {
	if r.engine != nil {
		_ = r.engine.LogStatus(r.ctx, diag.Info, r.urn, r.redactor.Message(message))
	}
}

func (r reporter) Info(message string)    { r.log(diag.Info, message) }
func (r reporter) Warn(message string)    { r.log(diag.Warning, message) }
func (r reporter) Explain(message string) { r.log(diag.Infoerr, message) }

func (r reporter) log(severity diag.Severity, message string) {
	if r.engine != nil {
		_ = r.engine.Log(r.ctx, severity, r.urn, r.redactor.Message(message))
	}
}
