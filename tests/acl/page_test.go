// Package acl tests the tables of docs/acl.md, each row with a token that has exactly its policy.
package acl

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/volume/csiplugin"
)

func TestMain(m *testing.M) {
	csiplugin.ServeIfAsked()
	harness.Main(m)
}

func readFile(t *testing.T, path string) string {
	root, err := project.Root()
	require.NoError(t, err)
	text, err := os.ReadFile(filepath.Join(root, path))
	require.NoError(t, err)
	return string(text)
}

// row is a line of one of the page's tables.
type row struct{ subject, needs string }

var (
	tableRow = regexp.MustCompile(`(?m)^\| ([^|\n]*) \|([^|\n]*\|[^|\n]*)\|$`)
	code     = regexp.MustCompile("`([^`]+)`")
)

// rowOf returns the first row whose subject holds text.
func rowOf(t *testing.T, text string) row {
	t.Helper()
	for _, match := range tableRow.FindAllStringSubmatch(readFile(t, "docs/acl.md"), -1) {
		if strings.Contains(match[1], text) {
			return row{match[1], match[2]}
		}
	}
	require.FailNow(t, "docs/acl.md has no row for "+text)
	return row{}
}

// grants returns the capabilities and rules of the rows that hold the given texts.
func grants(t *testing.T, subjects ...string) (all []string) {
	t.Helper()
	for _, subject := range subjects {
		for _, match := range code.FindAllStringSubmatch(rowOf(t, subject).needs, -1) {
			all = append(all, match[1])
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// policy returns the rules that give grants in the default namespace.
func policy(grants []string) string {
	var capabilities []string
	var inside, outside string
	for _, grant := range grants {
		switch {
		case strings.HasPrefix(grant, "variables {"):
			inside += strings.Replace(strings.TrimSuffix(grant, "}"), "variables {", "variables {\n", 1) + "\n}\n"
		case strings.Contains(grant, "{"):
			outside += grant + "\n"
		default:
			capabilities = append(capabilities, strconv.Quote(grant))
		}
	}
	// A namespace that no test uses keeps the policy from being empty.
	return `namespace "unused" { capabilities = ["read-fs"] }
namespace "default" {
capabilities = [` + strings.Join(capabilities, ", ") + "]\n" + inside + "}\n" + outside
}

func TestEveryTokenIsDocumented(t *testing.T) {
	var published struct{ Resources, Functions map[string]any }
	require.NoError(t, json.Unmarshal([]byte(readFile(t, "provider/cmd/pulumi-resource-nomad/schema.json")), &published))
	maps.Copy(published.Resources, published.Functions)
	page := readFile(t, "docs/acl.md")
	for token := range published.Resources {
		if strings.HasPrefix(token, "nomad:") {
			assert.Regexp(t, "(?m)^\\|[^|\n]*`"+token[strings.LastIndex(token, ":")+1:]+"`", page, token)
		}
	}
}
