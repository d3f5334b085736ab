package render

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

// packFault is an error of a template function whose text is fixed, and so holds no value.
type packFault string

func (f packFault) Error() string { return string(f) }

// limitError says which limit a template has passed.
type limitError string

func (e limitError) Error() string { return string(e) }

const goPrefix = "template: "

var (
	executionError = regexp.MustCompile(`(?s)^` + goPrefix + `(.*?:\d+):\d+: executing ".*?" at <(.*?)>: (.*)$`)
	failedCall     = regexp.MustCompile(`(?s)^error calling \w+: (.*)$`)
	// valueFree matches the complaints of text/template that name only types and functions.
	valueFree = regexp.MustCompile(`^(wrong number of args|wrong type for value|invalid value; expected|nil pointer evaluating|` +
		`can't evaluate field|template ".*" not defined)`)
	goTypeOfContext = regexp.MustCompile(`\*?render\.(packContext|scope|self)`)
)

// explain words the error of a template of p for the pack's user.
func (r *renderer) explain(err error, p *pack) error {
	where, action, reason := r.running, "", err.Error()
	if parts := executionError.FindStringSubmatch(reason); parts != nil {
		where, action, reason = parts[1], parts[2], parts[3]
	}
	if !strings.HasPrefix(where, r.running) {
		where += " (called from " + r.running + ")"
	}
	if limit, ok := errors.AsType[limitError](err); ok {
		return fmt.Errorf("%s: %w", where, limit)
	}
	if r.request.Syntax != V1 && r.looksLikeV1(p, action, reason) {
		return fmt.Errorf("%s: at <%s>: the pack is written in the v1 syntax. Set `syntax` to %q", where, action, V1)
	}
	if r.sawSecret && !r.holdsNoValue(reason) {
		reason = withoutValues(err)
	}
	if action != "" {
		where += ": at <" + action + ">"
	}
	return fmt.Errorf("%s: %s", where, goTypeOfContext.ReplaceAllString(reason, "a pack's context"))
}

// holdsNoValue is true of text/template's own complaints, and of a message that stands in the pack
// as it is, like that of most calls of `fail`.
func (r *renderer) holdsNoValue(reason string) bool {
	if call := failedCall.FindStringSubmatch(reason); call != nil {
		pack := redact.New(nil)
		pack.AddPublic(r.sources...)
		return pack.IsPublic(call[1])
	}
	return valueFree.MatchString(reason)
}

// withoutValues returns the part of an error that cannot hold one.
func withoutValues(err error) string {
	if fault, ok := errors.AsType[packFault](err); ok {
		return fault.Error()
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	return redact.Withheld
}

// looksLikeV1 tells whether an action failed for want of a field that the dot has only in v1. It
// may have been handed that field by another.
func (r *renderer) looksLikeV1(p *pack, action, reason string) bool {
	readsField := regexp.MustCompile(`\[\[([^\]]*[\s($])?\.(my|nomad_pack|` + regexp.QuoteMeta(p.metadata.Pack.Name) + `)\b`)
	return readsField.MatchString("[["+action) ||
		strings.HasPrefix(reason, "nil pointer evaluating") && slices.ContainsFunc(r.sources, readsField.MatchString)
}
