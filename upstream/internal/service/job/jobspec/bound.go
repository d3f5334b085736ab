package jobspec

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/internal/bounded"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

// A short expression can need terabytes or days, in more ways than a list could name. So whatever
// evaluates one runs in a child process, under these limits.
var evaluationLimits = bounded.Limits{Memory: 512 * mebibyte, CPU: 15 * time.Second}

var (
	boundedLoad       = bounded.New("jobspec", evaluationLimits, loadInChild)
	boundedStoredVars = bounded.New("stored-variables", evaluationLimits,
		func(submission api.JobSubmission, _ func(string)) (map[string]string, error) {
			return storedVars(submission)
		})
)

func init() {
	boundedLoad.Serve()
	boundedStoredVars.Serve()
}

// PoolOf returns the child processes of the provider that c belongs to.
func PoolOf(c *client.Client) *bounded.Pool { return &c.Memory().Evaluators }

// largeJob is the size in bytes above which parsing alone needs the cap, as HCL allocates some
// 600 bytes for each byte of a file.
const largeJob = 64 << 10

// needsChild is false only for a small job that cannot have a variable or call a filesystem function.
func needsChild(source Source, text *document) bool {
	// JSON can spell any word with escapes.
	return len(text.text) > largeJob || len(source.VarFiles) > 0 || looksLikeJSON(text.text) ||
		strings.Contains(text.text, "variable") || mayCall(text.text, fileFunctions)
}

// mayCall looks for the name of one of the functions, followed by a parenthesis or a comment.
func mayCall[T any](text string, functions map[string]T) bool {
	for name := range functions {
		for _, after, found := strings.Cut(text, name); found; _, after, found = strings.Cut(after, name) {
			if after = strings.TrimLeft(after, " \t\r\n"); after != "" && strings.Contains("(/#", after[:1]) {
				return true
			}
		}
	}
	return false
}

// progress is told what is about to be evaluated, so that a limit can be blamed on it.
type progress func(mark string)

// A mark is one of these, followed by an offset in the job's text, a variable's name or a path.
const (
	markOffset   = "@"
	markVariable = "="
	markFile     = "/"
)

func (mark progress) at(p place) {
	if p.document != nil {
		mark(markOffset + strconv.Itoa(p.origin().offset))
	}
}

// loadReply is a Prepared on its way back from the child.
type loadReply struct {
	Problems []Problem
	// Rewrites lead from the user's text to the one for the cluster.
	Rewrites [][]edit
	Facts    facts
}

func loadInChild(source Source, mark func(string)) (loadReply, error) {
	p := &Prepared{source: source}
	if problems := p.loadHCL(newDocument(source.Text), mark); len(problems) > 0 {
		return loadReply{Problems: source.reject(problems...).Problems}, nil
	}
	reply := loadReply{Facts: p.facts}
	for text := p.hcl; text.before != nil; text = text.before {
		reply.Rewrites = append(reply.Rewrites, text.edits)
	}
	slices.Reverse(reply.Rewrites)
	return reply, nil
}

func (p *Prepared) loadBounded(pool *bounded.Pool, text *document) error {
	reply, err := boundedLoad.Run(context.Background(), pool, p.source)
	if exceeded, ok := errors.AsType[*bounded.Exceeded](err); ok {
		return p.source.reject(runaway(exceeded, text))
	}
	switch {
	case errors.Is(err, bounded.ErrCrashed):
		return p.source.reject(cannotEvaluate())
	case err != nil:
		return err
	case len(reply.Problems) > 0:
		return &Error{Problems: reply.Problems}
	}
	for _, edits := range reply.Rewrites {
		text = text.rewrite(edits)
	}
	p.hcl, p.facts = text, reply.Facts
	return nil
}

func runaway(exceeded *bounded.Exceeded, text *document) problem {
	p := problem{summary: "Evaluating the job " + exceeded.Error(),
		hint: "Check its loops and numbers, or work the value out in your program."}
	if digits, ok := strings.CutPrefix(exceeded.Mark, markOffset); ok {
		offset, _ := strconv.Atoi(digits)
		p.at = text.at(offset)
	} else if name, ok := strings.CutPrefix(exceeded.Mark, markVariable); ok {
		p.variable = name
	} else if path, ok := strings.CutPrefix(exceeded.Mark, markFile); ok {
		p.varFile = path
	}
	return p
}

// cannotEvaluate stands for a panic of HCL on some odd value, which the panic may quote.
func cannotEvaluate() problem {
	return problem{summary: "The job could not be evaluated", hint: "Run `nomad job validate` on it to find the cause."}
}
