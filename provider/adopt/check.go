package adopt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/puluminomad/pulumi-nomad/provider"
	"github.com/puluminomad/pulumi-nomad/upstream"
)

// unmanaged is an entry of the JSON that -check prints.
type unmanaged struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	// Type and ID are what `pulumi import` takes.
	Type string `json:"type"`
	ID   string `json:"id"`
}

// check lists what no stack manages.
func (c *command) check(ctx context.Context, s survey) (outcome, error) {
	objects, warnings, err := s.find(ctx)
	if err != nil {
		return outcome{}, err
	}
	if !s.inventory.SeesEverything(ctx) {
		unseen, err := s.blindSpots(ctx, objects)
		if err != nil {
			return outcome{}, err
		}
		warnings = append(warnings, unseen...)
	}
	for _, warning := range warnings {
		s.progress("warning: " + warning)
	}
	left := adopted(objects)
	s.progress(fmt.Sprintf("objects that no stack manages: %d", len(left)))
	result := outcome{text: asLines(left)}
	if len(left) > 0 {
		result.status = statusUnmanaged
	}
	if c.json {
		result.text, err = asJSON(left, warnings)
	}
	return result, err
}

// blindSpots says what a token that is no management token does not see. It fails where a check would pass only
// because it has seen nothing.
func (s survey) blindSpots(ctx context.Context, objects []*object) ([]string, error) {
	// Nomad answers most lists with no entries where a token has no rights at all.
	namespaces, err := s.inventory.List(ctx, namespaceResource, upstream.Filter{})
	if err != nil && !upstream.IsForbidden(err) {
		return nil, err
	}
	if len(namespaces) == 0 && len(adopted(objects)) == 0 {
		return nil, errors.New("the token may see no namespace, so nothing was checked; set NOMAD_TOKEN to one that may")
	}
	warnings := []string{"the token is not a management token, and Nomad leaves out of its lists what it may not see"}
	var unlisted []string
	for _, o := range objects {
		if o.leftOut == unlistable && o.kind.flag != tokenKind {
			unlisted = append(unlisted, o.kind.flag)
		}
	}
	problem := "the token may not list these kinds, so they were not checked: " + strings.Join(slices.Compact(unlisted), ", ")
	switch {
	case len(unlisted) > 0 && len(s.kinds) > 0, slices.Contains(unlisted, jobKind):
		return nil, errors.New(problem + "; use a token that may, or name only other kinds with -kind")
	case len(unlisted) > 0:
		warnings = append(warnings, problem)
	}
	return warnings, nil
}

func asLines(objects []*object) string {
	var lines strings.Builder
	for _, o := range objects {
		lines.WriteString(o.kind.flag + " " + o.label() + "\n")
	}
	return lines.String()
}

func asJSON(objects []*object, warnings []string) (string, error) {
	tokens := provider.Info("").Resources
	entries := make([]unmanaged, len(objects))
	for i, o := range objects {
		entries[i] = unmanaged{Kind: o.kind.flag, Name: o.Name, Namespace: o.Namespace, Type: tokens[o.resource].Tok.String(), ID: o.ID}
	}
	text, err := json.MarshalIndent(map[string]any{"unmanaged": entries, "warnings": append([]string{}, warnings...)}, "", "  ")
	return string(text) + "\n", err
}
