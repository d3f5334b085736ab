package jobspec

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

// maxProblems is how many problems an error lists.
const maxProblems = 10

// Error is what is wrong with a job. It quotes no secret text or value.
type Error struct{ Problems []Problem }

// Problem is one mistake. Line and Column are in the user's text, and 0 when it has no place there.
type Problem struct {
	Line, Column int
	Message      string
}

func (e *Error) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		lines[i] = p.Message
		if p.Line > 0 {
			lines[i] = fmt.Sprintf("jobspec line %d, column %d: %s", p.Line, p.Column, p.Message)
		}
	}
	return strings.Join(lines, "\n")
}

type problem struct {
	at place
	// variable names the variable whose given value is at fault.
	variable string
	// varFile is the entry of VarFiles that is at fault. The place is then in that file.
	varFile string
	// summary holds the user's words only in quotes, detail anywhere, and hint nowhere.
	summary, detail, hint string
}

func nowhere(hcl.Range) place { return place{} }

func fromDiagnostics(diags hcl.Diagnostics, locate func(hcl.Range) place) []problem {
	var problems []problem
	for _, d := range diags {
		if d.Severity != hcl.DiagError {
			continue
		}
		p := problem{summary: d.Summary, detail: d.Detail}
		if d.Subject != nil {
			p.at = locate(*d.Subject)
		}
		problems = append(problems, p)
	}
	return problems
}

func (s Source) reject(problems ...problem) *Error {
	e := &Error{}
	for _, p := range problems[:min(len(problems), maxProblems)] {
		next := Problem{Message: s.message(p)}
		if p.varFile == "" {
			next.Line, next.Column = p.at.position()
		}
		if !slices.Contains(e.Problems, next) {
			e.Problems = append(e.Problems, next)
		}
	}
	return e
}

// aboutText matches the summaries whose details speak of the job's text and never of a value.
var aboutText = regexp.MustCompile(`^(Unsupported (argument|block type)|Missing |Extraneous |Duplicate \w+ block|` +
	`Attribute redefined|Call to unknown function|Invalid value for \w+ variable)`)

// message leaves out what may hold a secret. Masking the secret itself would not do, because a
// job can derive other values from it.
func (s Source) message(p problem) string {
	inSecretFile := p.varFile != "" && s.SecretVarFiles
	if s.SecretText || inSecretFile {
		p.summary = redact.Quotations(p.summary)
	}
	mayQuoteValue := s.hasSecretVar() && !aboutText.MatchString(p.summary)
	if p.variable != "" || p.varFile != "" {
		mayQuoteValue = (s.SecretVars[p.variable] || inSecretFile) && !validationFailed.MatchString(p.summary)
	}
	if p.detail != "" && (s.SecretText || mayQuoteValue) {
		p.detail = redact.Withheld + "."
	}
	message := p.summary
	if more := strings.TrimSpace(p.detail + " " + p.hint); more != "" {
		message += "; " + more
	}
	_, inVars := s.Vars[p.variable]
	_, inEnvironment := s.EnvVars[p.variable]
	switch {
	case p.varFile != "":
		return s.placeInVarFile(p) + ": " + message
	case p.variable != "" && inEnvironment && !inVars:
		return envPrefix + p.variable + ": " + message
	case p.variable != "":
		return fmt.Sprintf("hcl2.vars[%q]: %s", p.variable, message)
	}
	return message
}

func (s Source) placeInVarFile(p problem) string {
	where := fmt.Sprintf("hcl2.varFiles[%d]", slices.Index(s.VarFiles, p.varFile))
	if !s.SecretVarFiles {
		where += " (" + p.varFile + ")"
	}
	if line, column := p.at.position(); line > 0 {
		where += fmt.Sprintf(" line %d, column %d", line, column)
	}
	if p.variable != "" {
		where += fmt.Sprintf(", variable %q", p.variable)
	}
	return where
}

func (s Source) hasSecretVar() bool {
	for _, secret := range s.SecretVars {
		if secret {
			return true
		}
	}
	return s.SecretVarFiles
}

const rangePattern = `input\.hcl:(\d+),(\d+)(?:-\d+(?:,\d+)?)?`

var (
	diagnosticStart  = regexp.MustCompile(`(?m)^(?:` + rangePattern + `|<nil>): ([^;\n]*);? ?`)
	rangeInDetail    = regexp.MustCompile(rangePattern)
	validationFailed = regexp.MustCompile(`^Invalid value for \w+ variable$`)
)

// explain turns Nomad's diagnostics, which point into what was sent, into problems.
func (p *Prepared) explain(refusal *Refusal) []problem {
	body := strings.TrimPrefix(strings.TrimSpace(refusal.Body), "Failed to parse job: ")
	starts := diagnosticStart.FindAllStringSubmatchIndex(body, 2*maxProblems)
	if len(starts) == 0 {
		return []problem{{summary: "Nomad cannot parse the job", detail: body}}
	}
	var problems []problem
	for i, m := range starts {
		end := len(body)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		next := problem{summary: body[m[6]:m[7]], detail: strings.Join(strings.Fields(body[m[1]:end]), " ")}
		if i > 0 && strings.HasSuffix(next.detail, "value must be known") {
			continue // only an echo of the problem before it
		}
		if m[2] >= 0 {
			next.at, next.variable = p.locate(body[m[2]:m[3]], body[m[4]:m[5]])
			next.varFile = p.facts.FileOf[next.variable]
		}
		next.detail = p.relocate(next.detail)
		problems = append(problems, next)
	}
	return problems
}

// locate finds a position of Nomad's either in the job or in the variables.
func (p *Prepared) locate(lineText, columnText string) (at place, variable string) {
	line, _ := strconv.Atoi(lineText)
	column, _ := strconv.Atoi(columnText)
	if line > p.hcl.lines() {
		return place{}, p.facts.Variables.nameAt(line)
	}
	return p.hcl.find(line, column), ""
}

// relocate translates the positions that a detail mentions.
func (p *Prepared) relocate(detail string) string {
	remaining := maxProblems
	return rangeInDetail.ReplaceAllStringFunc(detail, func(mention string) string {
		if remaining--; remaining < 0 {
			return mention
		}
		m := rangeInDetail.FindStringSubmatch(mention)
		at, _ := p.locate(m[1], m[2])
		if line, column := at.position(); line > 0 {
			return fmt.Sprintf("line %d, column %d", line, column)
		}
		return "hcl2.vars"
	})
}
