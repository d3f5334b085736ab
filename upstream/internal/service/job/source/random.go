package source

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
)

var (
	uuidCall   = regexp.MustCompile(`\buuidv4\s*\(\s*\)`)
	bcryptCall = regexp.MustCompile(`\bbcrypt\s*\(`)
	bcryptCost = regexp.MustCompile(`\$2a\$\d\d\$`)
)

// withoutRandomness parses with calls that give the same result each time. The job is only compared,
// never registered, so it does no harm if a call is also replaced within a string.
func withoutRandomness(parse jobspec.ParseFunc) jobspec.ParseFunc {
	return func(ctx context.Context, hcl, variables string) (json.RawMessage, error) {
		quote := strconv.Quote
		if strings.HasPrefix(strings.TrimSpace(hcl), "{") {
			// In HCL's JSON syntax, expressions stand within strings.
			quote = func(text string) string { return `\"` + text + `\"` }
		}
		hcl = uuidCall.ReplaceAllLiteralString(hcl, "lower("+quote("00000000-0000-4000-8000-000000000000")+")")
		// coalesce returns the text, with or without a cost after it.
		hcl = bcryptCall.ReplaceAllLiteralString(hcl, "coalesce(")
		return parse(ctx, hcl, variables)
	}
}

// bcryptCosts returns the costs of a job's hashes, which withoutRandomness loses.
func bcryptCosts(job document.Object) string {
	costs := bcryptCost.FindAllString(strings.Join(job.Strings(), " "), -1)
	slices.Sort(costs)
	return strings.Join(costs, "")
}
