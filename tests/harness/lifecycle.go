package harness

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Subject is one resource of a Lifecycle.
type Subject struct {
	Name string
	// Type is the token's last part, such as "NodePool".
	Type string
	// Created and Updated are the resource's two forms.
	Created, Updated Form
	// Replaced says that the step from one form to the other is a replacement.
	Replaced bool
	// Path is where Nomad serves the object, with {id} for its ID, or {name} for a stored output.
	Path string
	// ImportID has the same placeholders, and is "{id}" when empty.
	ImportID string
	// Permanent objects outlive their resource.
	Permanent bool
}

// Form is what a program declares, and what Nomad must then hold. Both are YAML.
type Form struct {
	Properties string
	// Live is a part of the object at Path; see RequireHolds.
	Live string
}

// Lifecycle takes many resources through their whole life in ten commands: create, update, import
// into a second stack, deletion outside the first (by destroying the second), repair and destroy.
// No subject may need another in order to be made or deleted, as imports have no dependencies.
type Lifecycle struct {
	Cluster  *Cluster
	Subjects []Subject
	// Rest is more top-level YAML for the updated program, such as variables and outputs.
	Rest string
	// Shared adds two commands, in which a copy of the stack adopts the objects and lets go of them.
	Shared bool
	// Created, Updated and Imported, if set, make more checks after those steps.
	Created, Updated, Imported func(*Stack)
}

// Run runs the lifecycle.
func (l Lifecycle) Run(t *testing.T) {
	t.Helper()
	created, updated := func(s Subject) Form { return s.Created }, func(s Subject) Form { return s.Updated }
	stack := l.Cluster.Stack(t, l.program(created))
	l.requireSteps(t, stack.UpAfterPreview(), func(Subject) string { return "create" })
	l.requireLive(t, stack, created, l.Created)
	stack.Steady()
	stack.Steady("--refresh")

	stack.Program(l.program(updated) + l.Rest)
	l.requireSteps(t, stack.UpAfterPreview(), func(s Subject) string {
		if s.Replaced {
			return "replace"
		}
		return "update"
	})
	l.requireLive(t, stack, updated, l.Updated)
	stack.Steady("--refresh")

	if l.Shared {
		l.share(t, stack, updated)
	}

	var objects []Import
	for _, s := range l.Subjects {
		stored := stack.Resource(s.Name)
		objects = append(objects, Import{stored.Type, s.Name, stored.Expand(cmp.Or(s.ImportID, "{id}"))})
	}
	importer := l.Cluster.Stack(t, "")
	importer.Import(objects...)
	importer.Steady()
	if l.Imported != nil {
		l.Imported(importer)
	}
	for _, s := range l.Subjects {
		require.Equal(t, stack.Resource(s.Name).ID, importer.Resource(s.Name).ID, "the imported ID of %s", s.Name)
	}
	l.destroy(t, importer)

	stack.Program(l.program(updated))
	l.requireSteps(t, stack.Up("--refresh"), func(s Subject) string {
		if s.Permanent {
			return ""
		}
		return "create"
	})
	l.requireLive(t, stack, updated, nil)
	l.destroy(t, stack)
}

func (l Lifecycle) share(t *testing.T, stack *Stack, form func(Subject) Form) {
	t.Helper()
	copied := l.Cluster.Stack(t, l.program(form))
	require.Contains(t, copied.Up().Output, "This resource adopts")
	copied.Destroy()
	l.requireLive(t, stack, form, nil)
}

func (l Lifecycle) program(form func(Subject) Form) string {
	program := "resources:\n"
	for _, s := range l.Subjects {
		// Indented as text, since encoding it again would change how values are spelled.
		properties := strings.ReplaceAll("\n"+strings.TrimSpace(form(s).Properties), "\n", "\n      ")
		program += fmt.Sprintf("  %s:\n    type: nomad:%s\n    properties:%s\n", s.Name, s.Type, properties)
	}
	return program
}

// requireSteps takes "" for no step.
func (l Lifecycle) requireSteps(t *testing.T, result Result, step func(Subject) string) {
	t.Helper()
	for _, s := range l.Subjects {
		if want := step(s); want == "" {
			require.Empty(t, result.Steps[s.Name], "%s:\n%s", s.Name, result.Output)
		} else {
			require.Contains(t, result.Steps[s.Name], want, "%s:\n%s", s.Name, result.Output)
		}
	}
}

func (l Lifecycle) requireLive(t *testing.T, stack *Stack, form func(Subject) Form, more func(*Stack)) {
	t.Helper()
	for _, s := range l.Subjects {
		require.NotEmpty(t, form(s).Live, "%s expects nothing of Nomad", s.Name)
		l.Cluster.RequireLive(t, stack.Resource(s.Name).Expand(s.Path), form(s).Live)
	}
	if more != nil {
		more(stack)
	}
}

func (l Lifecycle) destroy(t *testing.T, stack *Stack) {
	t.Helper()
	paths := map[string]bool{}
	for _, s := range l.Subjects {
		paths[stack.Resource(s.Name).Expand(s.Path)] = s.Permanent
	}
	stack.Destroy()
	require.Empty(t, stack.State())
	for path, permanent := range paths {
		require.Equal(t, permanent, l.Cluster.Has(t, path), "whether %s exists after destroy", path)
	}
}
