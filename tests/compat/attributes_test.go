//go:build shared

package compat

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream"
)

func reference(t *testing.T, name string) string {
	t.Helper()
	require.NotEmpty(t, os.Getenv("SHARED"), "run `make compat SHARED=<folder>`")
	text, err := os.ReadFile(filepath.Join(os.Getenv("SHARED"), "compat", name))
	require.NoError(t, err)
	return string(text)
}

// facts maps a path, such as "resource nomad_job.hcl2.vars", to the words that describe it.
type facts map[string][]string

// sameType evens out the ways to declare one type.
var sameType = strings.NewReplacer(" string(string) ", " string ", " map ", " map(string) ")

func parseFacts(text string) facts {
	parsed := facts{}
	var path []string
	for line := range strings.Lines(text) {
		words := strings.Fields(sameType.Replace(line))
		depth := (len(line) - len(strings.TrimLeft(line, " "))) / 2
		if len(words) == 0 {
			continue
		}
		if depth == 0 && len(words) > 1 {
			words = append([]string{words[0] + " " + words[1]}, words[2:]...)
		}
		path = append(path[:depth], words[0])
		parsed[strings.Join(path, ".")] = words[1:]
	}
	return parsed
}

func (f facts) addResource(path string, resource *schema.Resource) {
	f[path] = wordsOf(map[string]bool{
		"deprecated": resource.DeprecationMessage != "",
		fmt.Sprint("schema-version=", resource.SchemaVersion): resource.SchemaVersion > 0,
	})
	if timeouts := resource.Timeouts; timeouts != nil {
		for verb, timeout := range map[string]*time.Duration{"create": timeouts.Create, "update": timeouts.Update, "delete": timeouts.Delete} {
			if timeout != nil {
				f[path] = append(f[path], verb+"-timeout="+timeout.String())
			}
		}
	}
	f.addAttributes(path, resource.Schema)
}

func (f facts) addAttributes(parent string, attributes map[string]*schema.Schema) {
	for name, s := range attributes {
		path := parent + "." + name
		f[path] = wordsOf(map[string]bool{
			typeOf(s): true, "required": s.Required, "optional": s.Optional, "computed": s.Computed,
			"replace": s.ForceNew, "sensitive": s.Sensitive, "write-only": s.WriteOnly, "deprecated": s.Deprecated != "",
			fmt.Sprintf("default=%#v", s.Default): s.Default != nil, "default=env": s.DefaultFunc != nil,
			fmt.Sprint("min=", s.MinItems): s.MinItems > 0, fmt.Sprint("max=", s.MaxItems): s.MaxItems > 0,
			"conflicts=" + strings.Join(s.ConflictsWith, ","): len(s.ConflictsWith) > 0,
			"one-of=" + strings.Join(s.ExactlyOneOf, ","):     len(s.ExactlyOneOf) > 0,
			"with=" + strings.Join(s.RequiredWith, ","):       len(s.RequiredWith) > 0,
		})
		if nested, ok := s.Elem.(*schema.Resource); ok {
			f.addAttributes(path, nested.Schema)
		}
	}
}

func wordsOf(candidates map[string]bool) []string {
	maps.DeleteFunc(candidates, func(_ string, applies bool) bool { return !applies })
	return slices.Sorted(maps.Keys(candidates))
}

func typeOf(s *schema.Schema) string {
	name := func(s *schema.Schema) string { return strings.ToLower(strings.TrimPrefix(s.Type.String(), "Type")) }
	switch element := s.Elem.(type) {
	case *schema.Resource:
		return name(s) + "(block)"
	case *schema.Schema:
		return name(s) + "(" + name(element) + ")"
	}
	return name(s)
}

func ownFacts() facts {
	provider, own := upstream.Provider(), facts{"provider": nil}
	own.addAttributes("provider", provider.Schema)
	for name, resource := range provider.ResourcesMap {
		own.addResource("resource "+name, resource)
	}
	for name, source := range provider.DataSourcesMap {
		own.addResource("data "+name, source)
	}
	return own
}

// differences words each as "path -theirs +ours". What only adds a choice is none: a new optional
// attribute, or a timeout that can now be set.
func differences(theirs, ours facts) []string {
	var found []string
	for path, own := range ours {
		parent := path[:max(strings.LastIndex(path, "."), 0)]
		if _, old := theirs[path]; !old && theirs[parent] != nil && slices.Contains(own, "required") {
			found = append(found, path+" is new and required")
		}
	}
	for path, words := range theirs {
		own, exists := ours[path]
		if !exists {
			found = append(found, path+" is missing")
			continue
		}
		difference := path
		for _, word := range words {
			if !slices.Contains(own, word) {
				difference += " -" + word
			}
		}
		for _, word := range own {
			if !slices.Contains(words, word) && !strings.Contains(word, "-timeout=") {
				difference += " +" + word
			}
		}
		if difference != path {
			found = append(found, difference)
		}
	}
	slices.Sort(found)
	return found
}

func TestTerraformSchemaDiffersOnlyOnPurpose(t *testing.T) {
	listed, err := os.ReadFile(filepath.Join("testdata", "differences.txt"))
	require.NoError(t, err)
	deliberate := slices.DeleteFunc(strings.Split(string(listed), "\n"), func(line string) bool {
		return line == "" || strings.HasPrefix(line, "#")
	})
	found := differences(parseFacts(reference(t, "terraform-attributes.txt")), ownFacts())
	for _, difference := range found {
		if !slices.Contains(deliberate, difference) {
			t.Errorf("not in testdata/differences.txt: %s", difference)
		}
	}
	for _, difference := range deliberate {
		if !slices.Contains(found, difference) {
			t.Errorf("listed, but no longer so: %s", difference)
		}
	}
}
