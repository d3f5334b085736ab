package adopt

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/puluminomad/pulumi-nomad/provider"
	"github.com/puluminomad/pulumi-nomad/upstream"
)

type values = map[string]any

const (
	providerURN = "urn:pulumi:prod::infra::pulumi:providers:nomad::default"
	thisAddress = "http://127.0.0.1:1"
)

func stored(token string, id any, outputs values) values {
	token = "nomad:index/" + token
	return values{"urn": "urn:pulumi:prod::infra::" + token + "::it", "type": token, "id": id, "outputs": outputs, "provider": providerURN + "::1"}
}

func storedWeb(outputs values) values { return stored("job:Job", "web", outputs) }

func exportOf(t *testing.T, settings values, resources ...values) string {
	own := values{"urn": providerURN, "type": "pulumi:providers:nomad", "id": "1", "inputs": settings}
	text, err := json.MarshalIndent(values{"version": 3, "deployment": values{"resources": append([]values{own}, resources...)}}, "", " ")
	require.NoError(t, err)
	return string(text)
}

func readExport(t *testing.T, text string) (storedStack, error) {
	path := filepath.Join(t.TempDir(), "prod.json")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return exportReader{upstream.NewInventory(upstream.Connection{}), provider.TerraformNames()}.read(path)
}

// isWebLeft holds an export against a cluster of two regions, whose region us has the job web@default.
func isWebLeft(t *testing.T, export string) (left bool, warnings string, err error) {
	stack, err := readExport(t, export)
	require.NoError(t, err)
	web := objectOf(jobKind, "default", "web", nil)
	web.ID, web.key = "web@default", objectKey{jobResource, "web@default"}
	e := newExclusion([]storedStack{stack}, liveCluster{
		Identity: upstream.Identity{Address: thisAddress, Region: "us", Keys: map[string][]string{"us": {"us-key"}, "eu": {"eu-key"}}},
		unique:   map[objectKey]upstream.Listed{web.key: {CreateIndex: 7, SubmitTime: 100}},
	})
	objects, err := e.apply([]*object{web})
	return len(objects) > 0, strings.Join(e.warnings, "\n"), err
}

func TestOnlyAStackOfThisClusterAndRegionExcludes(t *testing.T) {
	const foreign, inDoubt = "is of another cluster or region", "holds no proof"
	otherAddress := values{"address": "http://127.0.0.1:2"}
	for name, c := range map[string]struct {
		settings, outputs values
		left              bool
		warning           string
	}{
		"format 2":                      {otherAddress, values{"__private": "v=2&k=old&k=us-key#i=1"}, false, ""},
		"format 1":                      {nil, values{"__instance": "mark us-key"}, false, ""},
		"other keys":                    {nil, values{"__private": "v=2&k=other", "createIndex": 7}, true, foreign},
		"other keys, same submission":   {nil, values{"__private": "v=2&k=old", "submitTime": "100"}, false, ""},
		"other keys, same address":      {values{"address": thisAddress}, values{"__private": "v=2&k=old", "createIndex": 7}, false, inDoubt},
		"other cluster at this address": {values{"address": thisAddress}, values{"__private": "v=2&k=old", "createIndex": 8}, true, foreign},
		"other region's key":            {nil, values{"__private": "v=2&k=eu-key"}, true, foreign},
		"other namespace":               {nil, values{"__private": "v=2&k=us-key", "namespace": "shop"}, true, ""},
		"pulumi-nomad, same submission": {otherAddress, values{"submitTime": "100", "region": "us"}, false, ""},
		"pulumi-nomad, this address":    {values{"address": thisAddress + "/"}, values{"submitTime": "99"}, false, ""},
		"pulumi-nomad, other address":   {otherAddress, values{"submitTime": "99"}, true, foreign},
		"pulumi-nomad, other region":    {nil, values{"region": "eu"}, true, foreign},
		"pulumi-nomad, unknown region":  {values{"region": "asia"}, nil, true, foreign},
		"pulumi-nomad, no sign":         {nil, values{"submitTime": "99"}, false, inDoubt},
	} {
		left, warnings, err := isWebLeft(t, exportOf(t, c.settings, storedWeb(c.outputs)))
		require.NoError(t, err, name)
		require.Equal(t, c.left, left, name)
		require.Equal(t, c.warning == "", warnings == "", "%s: %s", name, warnings)
		require.Contains(t, warnings, c.warning, name)
	}

	onlyRead := storedWeb(nil)
	onlyRead["external"] = true
	left, warnings, _ := isWebLeft(t, exportOf(t, nil, onlyRead))
	require.True(t, left)
	require.Contains(t, warnings, "manages no object")
}

func TestASecretIDIsReported(t *testing.T) {
	encrypted := values{sig.Key: sig.Secret, "ciphertext": "v1:abc"}
	_, _, err := isWebLeft(t, exportOf(t, nil, stored("job:Job", encrypted, nil)))
	require.Regexp(t, "because its ID is secret, and its object may be the job web@default; .* --show-secrets", err)
	_, _, err = isWebLeft(t, exportOf(t, nil, storedWeb(values{"namespace": encrypted})))
	require.ErrorContains(t, err, "because its namespace is secret")

	left, warnings, err := isWebLeft(t, exportOf(t, nil, stored("job:Job", "api", values{"namespace": encrypted})))
	require.NoError(t, err)
	require.True(t, left)
	require.Contains(t, warnings, "nothing that is left can be its object")

	left, _, err = isWebLeft(t, exportOf(t, nil, storedWeb(values{"namespace": values{sig.Key: sig.Secret, "plaintext": `"default"`}})))
	require.NoError(t, err)
	require.False(t, left)
}

func TestAnExportIsReadAsPeopleSaveIt(t *testing.T) {
	export := strings.ReplaceAll(exportOf(t, nil, storedWeb(nil)), "\n", "\r\n")
	fromPowerShell, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(export)
	require.NoError(t, err)
	for _, text := range []string{"\uFEFF" + export, fromPowerShell} {
		left, _, err := isWebLeft(t, text)
		require.NoError(t, err)
		require.False(t, left)
	}
}

func TestAFileThatIsNoExportIsNamed(t *testing.T) {
	const withResources = `{"version": 3, "deployment": {"resources": %s}}`
	for text, want := range map[string]string{
		"\n":                                    "it is empty",
		"{\n\"hunter2\": [":                     "line 2 is not JSON, or the file is cut short",
		`["hunter2"]`:                           `it lacks a "version"`,
		`{"version": 3, "checkpoint": {}}`:      `it lacks a "version" or a "deployment"`,
		`{"version": 99, "deployment": {}}`:     "its version is 99",
		fmt.Sprintf(withResources, `"hunter2"`): "holds no list of resources",
		fmt.Sprintf(withResources, `[{"urn": "hunter2"}]`):       "resource number 1 has no valid URN",
		exportOf(t, nil, storedWeb(values{"__private": "v=99"})): "by a newer plugin",
	} {
		_, err := readExport(t, text)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, "prod.json")
		require.NotContains(t, err.Error(), "hunter2")
	}
}
