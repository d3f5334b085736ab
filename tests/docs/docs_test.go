// Package docs holds the hand-written pages to the schema and to each other.
package docs

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/project"
)

func path(t *testing.T, name string) string {
	root, err := project.Root()
	require.NoError(t, err)
	return filepath.Join(root, name)
}

func read(t *testing.T, file string) string {
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(text)
}

func TestTableOfReplacementsMatchesTheSchema(t *testing.T) {
	var schema struct {
		Resources map[string]struct {
			InputProperties map[string]struct{ WillReplaceOnChanges bool }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(read(t, path(t, "provider/cmd/pulumi-resource-nomad/schema.json"))), &schema))
	want := map[string]string{}
	for token, resource := range schema.Resources {
		var replacing []string
		for name, input := range resource.InputProperties {
			if input.WillReplaceOnChanges {
				replacing = append(replacing, "`"+name+"`")
			}
		}
		slices.Sort(replacing)
		want[token[strings.LastIndex(token, ":")+1:]] = strings.Join(replacing, ", ")
	}

	documented := map[string]string{}
	row := regexp.MustCompile("(?m)^\\| `([A-Z]\\w+)` \\|([^|\n]*)\\|[^|\n]*\\|$")
	for _, cells := range row.FindAllStringSubmatch(read(t, path(t, "docs/lifecycle.md")), -1) {
		documented[cells[1]] = strings.TrimSpace(cells[2])
	}
	require.Equal(t, want, documented)
}

// The release tests run the commands of docs/install.md.
func TestReadmeInstallsWithTestedCommands(t *testing.T) {
	block := regexp.MustCompile("(?s)\n## Installing\n.*?```sh\n(.*?)```").FindStringSubmatch(read(t, path(t, "README.md")))
	require.NotNil(t, block)
	tested := strings.Split(read(t, path(t, "docs/install.md")), "\n")
	for line := range strings.Lines(block[1]) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			assert.Contains(t, tested, line)
		}
	}
}

var (
	link    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.+)$`)
	dropped = regexp.MustCompile(`[^\w -]`)
)

func anchors(page string) (all []string) {
	for _, title := range heading.FindAllStringSubmatch(page, -1) {
		all = append(all, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
	}
	return all
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob(path(t, "docs/*.md"))
	require.NoError(t, err)
	guides, err := filepath.Glob(path(t, "docs/guides/*.md"))
	require.NoError(t, err)
	for _, page := range append(slices.Concat(pages, guides), path(t, "README.md"), path(t, "examples/README.md")) {
		for _, found := range link.FindAllStringSubmatch(read(t, page), -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := os.Stat(target); assert.NoError(t, err, page) && anchor != "" {
				assert.Contains(t, anchors(read(t, target)), anchor, "%s links to %s", page, target)
			}
		}
	}
}
