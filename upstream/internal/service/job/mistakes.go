package job

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/checks"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/facts"
)

func skipChecksAttribute() *schema.Schema {
	return attr.StringList("The rules that a preview is not to check this job by, such as `host-access`. Each finding ends with the " +
		"name of its rule: `" + strings.Join(checks.RuleNames(), "`, `") + "`.")
}

// findMistakes checks the job that the update would register, and tells of each finding: in a warning, or
// in the error if failPreviewOn asks for that.
func (s *situation) findMistakes(ctx context.Context) ([]checks.Finding, error) {
	h := host.From(ctx)
	job, err := s.decision.Job.Typed()
	if err != nil {
		return nil, err
	}
	request := checks.Request{
		Job: job, Namespace: s.target.Namespace, Cluster: facts.Of(ctx, s.target.Client, s.target.Region), Skip: s.SkipChecks,
	}
	if h.Secret() {
		request.MayShow = h.Redactor().IsPublic
	}
	findings := checks.Run(request)
	if len(findings) == 0 || !slices.Contains(s.FailPreviewOn, onMistakes) {
		for _, finding := range findings {
			h.Warn(finding.String())
		}
		return findings, nil
	}
	var list strings.Builder
	for _, finding := range findings {
		list.WriteString("\n  " + finding.String())
	}
	return findings, fmt.Errorf("failPreviewOn stops the preview of job %q for its mistakes. "+
		"To go on, correct them, or put the name in brackets in the job's skipChecks:%s", s.target.ID, &list)
}

// needsPlan tells whether failPreviewOn names something that only Nomad's plan shows.
func (in inputs) needsPlan() bool {
	return slices.ContainsFunc(in.FailPreviewOn, func(condition string) bool { return condition != onMistakes })
}

// checkSkipChecks lets an unknown value pass, which is empty.
func checkSkipChecks(names []string) error {
	for _, name := range names {
		if name != "" && !slices.Contains(checks.RuleNames(), name) {
			return fmt.Errorf("skipChecks has %q, which is no rule; the rules are %s", name, strings.Join(checks.RuleNames(), ", "))
		}
	}
	return nil
}
