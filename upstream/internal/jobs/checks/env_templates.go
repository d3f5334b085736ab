package checks

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-envparse"

	"github.com/puluminomad/pulumi-nomad/upstream/templates"
)

func malformedEnvTemplates(t task) []mistake {
	var found []mistake
	for _, template := range t.templates {
		if !value(template.Envvars) || template.parsed == nil {
			continue
		}
		for _, line := range template.parsed.Lines() {
			if err := checkEnvLine(line); err != nil {
				found = append(found, mistake{template.line(line.Number), t.explainEnvLine(err)})
				break
			}
		}
	}
	return found
}

// checkEnvLine fails if no output of an action could make the line valid.
func checkEnvLine(line templates.Line) error {
	if line.Whole {
		return parseEnvLine(line.Text)
	}
	if name, _, hasValue := strings.Cut(line.Text, "="); hasValue {
		return parseEnvLine(name + "=")
	}
	if parseEnvLine(line.Text+"=") == nil {
		return nil
	}
	return parseEnvLine(line.Text + "NAME=")
}

func parseEnvLine(line string) error {
	_, err := envparse.Parse(strings.NewReader(line))
	if failure, isParseError := errors.AsType[*envparse.ParseError](err); isParseError {
		return failure.Err
	}
	return err
}

func (t task) explainEnvLine(err error) string {
	const cause = "with env = true the client reads each line as NAME=value"
	if errors.Is(err, envparse.ErrUnmatchedDouble) || errors.Is(err, envparse.ErrUnmatchedSingle) {
		return cause + `, and this one has an open quote. Close it on the same line, with \n for a line break.`
	}
	return fmt.Sprintf("%s, and refuses this one%s. Correct the line, or turn env off.", cause, t.reason(err.Error()))
}

// variableNames returns the variables that the template gives its task. An action could give any.
func (t template) variableNames() (names []string, known bool) {
	if !value(t.Envvars) {
		return nil, true
	}
	if t.parsed == nil || !t.parsed.IsPlain() {
		return nil, false
	}
	var text strings.Builder
	for _, line := range t.parsed.Lines() {
		text.WriteString(line.Text + "\n")
	}
	variables, err := envparse.Parse(strings.NewReader(text.String()))
	return slices.Collect(maps.Keys(variables)), err == nil
}
