package harness

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
)

// Expand replaces {id} in text with the resource's ID, and any other {name} with that output.
func (r Resource) Expand(text string) string {
	return regexp.MustCompile(`\{\w+\}`).ReplaceAllStringFunc(text, func(placeholder string) string {
		if placeholder == "{id}" {
			return r.ID
		}
		return fmt.Sprint(r.Outputs[strings.Trim(placeholder, "{}")])
	})
}

// Has tells whether Nomad serves an object at path.
func (c *Cluster) Has(t testing.TB, path string) bool {
	t.Helper()
	_, err := c.API.Raw().Query(path, new(any), nil)
	if failure, ok := errors.AsType[api.UnexpectedResponseError](err); ok && failure.StatusCode() == http.StatusNotFound {
		return false
	}
	require.NoError(t, err, path)
	return true
}

// Get returns the object that Nomad serves at path.
func (c *Cluster) Get(t testing.TB, path string) map[string]any {
	t.Helper()
	var live map[string]any
	_, err := c.API.Raw().Query(path, &live, nil)
	require.NoError(t, err, path)
	return live
}

// Put writes an object, given as YAML, behind the back of any stack, and returns Nomad's reply.
func (c *Cluster) Put(t testing.TB, path, object string) map[string]any {
	t.Helper()
	var reply map[string]any
	_, err := c.API.Raw().Write(path, parseYAML(t, object), &reply, nil)
	if !errors.Is(err, io.EOF) {
		require.NoError(t, err, path)
	}
	return reply
}

// RequireLive applies RequireHolds to the object that Nomad serves at path.
func (c *Cluster) RequireLive(t testing.TB, path, part string) {
	t.Helper()
	RequireHolds(t, c.Get(t, path), part, path)
}

// RequireHolds requires a decoded JSON value to have what the YAML text part has. Its objects may
// have more fields, unless the expected object is empty; lists must match member by member.
func RequireHolds(t testing.TB, value any, part string, msgAndArgs ...any) {
	t.Helper()
	want := parseYAML(t, part)
	require.Equal(t, want, cutTo(want, value), msgAndArgs...)
}

// parseYAML goes through JSON, so that numbers have the type that decoded JSON gives them.
func parseYAML(t testing.TB, text string) (value any) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(text), &value), text)
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	value = nil
	require.NoError(t, json.Unmarshal(encoded, &value))
	return value
}

// cutTo drops from value the fields that shape lacks.
func cutTo(shape, value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields, _ := shape.(map[string]any)
		if len(fields) == 0 {
			return value
		}
		cut := map[string]any{}
		for name, field := range fields {
			cut[name] = cutTo(field, value[name])
		}
		return cut
	case []any:
		members, _ := shape.([]any)
		cut := slices.Clone(value)
		for i := range min(len(members), len(cut)) {
			cut[i] = cutTo(members[i], cut[i])
		}
		return cut
	}
	return value
}

// RequireError requires that the named resource has failed with a message that matches pattern.
func (r Result) RequireError(t testing.TB, name, pattern string) {
	t.Helper()
	require.Regexp(t, `\(`+name+`\):\n(?:\s+warning: .*\n)*\s+error: .*`+pattern, r.Output)
}
