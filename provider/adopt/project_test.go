package adopt

import (
	"go/token"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/provider/codegen"
	"github.com/puluminomad/pulumi-nomad/upstream"
)

func objectOf(flag, namespace, name string, inputs map[string]any) *object {
	k := kinds()[slices.IndexFunc(kinds(), func(k *kind) bool { return k.flag == flag })]
	return &object{Listed: upstream.Listed{Name: name, Namespace: namespace}, kind: k, resource: k.resources[0], inputs: inputs}
}

func projectOf(objects []*object) *project {
	return newProject(draft{taken: newNamer(), jobFiles: map[string]bool{}}, objects)
}

func TestNamesAreReadable(t *testing.T) {
	taken := newNamer()
	for _, c := range [][3]string{
		{"default", "web", "web-job"}, {"shop", "web", "shop-web-job"}, {"shop", "shop-api", "shop-api-job"},
		{"default", "Web", "web-job-2"}, {"default", "cron_job", "cron-job"}, {"default", "Café/v2", "cafe-v2-job"},
		{"default", "日本", "nomad-job"}, {"default", "3d", "nomad-3d-job"},
	} {
		require.Equal(t, c[2], taken.name(objectOf(jobKind, c[0], c[1], nil).called(), "job"))
	}
}

func TestAnyJobsGetDistinctIdentifiersAndFiles(t *testing.T) {
	parts := []string{"a", "A", "-", "_", "job", "-job", "2", "-2", "é", "/", "..", "nomad", strings.Repeat("x", 70)}
	random := rand.New(rand.NewPCG(1, 2))
	var jobs []*object
	for range 3000 {
		var id string
		for range 1 + random.IntN(4) {
			id += parts[random.IntN(len(parts))]
		}
		jobs = append(jobs, objectOf(jobKind, []string{"default", "a"}[random.IntN(2)], id, nil))
	}
	p, identifiers := projectOf(jobs), map[string]bool{}
	for _, r := range p.Resources {
		identifier := codegen.Identifier(r.Name)
		require.True(t, token.IsIdentifier(identifier), identifier)
		identifiers[identifier] = true
	}
	require.Len(t, identifiers, len(jobs))
	require.Len(t, p.files, len(jobs))
	for path := range p.files {
		require.Regexp(t, `^jobs/[a-z][a-z0-9_-]{0,80}\.nomad\.hcl$`, path)
	}
}

func TestAPluginThatMountsItsOwnVolumeClosesNoCircle(t *testing.T) {
	volume := objectOf(csiVolumeKind, "default", "data", map[string]any{"pluginId": "disks"})
	controller, node := objectOf(jobKind, "default", "controller", nil), objectOf(jobKind, "default", "node", nil)
	controller.job.Plugins, node.job.Plugins = []string{"disks"}, []string{"disks"}
	controller.job.Volumes = []api.VolumeRequest{{Type: "csi", Source: "data"}}
	var order [][]string
	for _, r := range projectOf([]*object{volume, controller, node}).Resources {
		order = append(order, append([]string{r.Name}, r.DependsOn...))
	}
	require.Equal(t, [][]string{{"node-job"}, {"data-volume", "node-job"}, {"controller-job", "data-volume"}}, order)
}

func TestHostVolumesOfOneNameKeepTheirNodes(t *testing.T) {
	on := func(name, node string) *object {
		return objectOf(hostVolumeKind, "default", name, map[string]any{"nodeId": node})
	}
	job := objectOf(jobKind, "default", "db", nil)
	job.job.Volumes = []api.VolumeRequest{{Source: "data"}}
	resources := projectOf([]*object{on("data", "a"), on("data", "b"), on("logs", "a"), job}).Resources
	require.Equal(t, []any{"a", "b", nil}, []any{resources[0].Inputs["nodeId"], resources[1].Inputs["nodeId"], resources[2].Inputs["nodeId"]})
	require.Equal(t, []string{"data-volume", "data-volume-2"}, resources[3].DependsOn)
}

func TestAnAuthMethodTakesTheSecretsThatItsSettingsImply(t *testing.T) {
	type block = map[string]any
	asserted := func(source string, key any) block {
		return block{"oidcClientId": "c", "oidcClientAssertion": block{"keySource": source, "privateKey": key}}
	}
	for _, c := range []struct {
		config block
		want   []string
	}{
		{block{"jwksUrl": "u"}, nil},
		{block{"oidcClientId": "c"}, []string{"ssoAuthClientSecret"}},
		{asserted("nomad", nil), nil},
		{asserted("client_secret", nil), []string{"ssoAuthClientSecret"}},
		{asserted("private_key", block{"keyId": "k"}), []string{"ssoAuthPemKey"}},
		{asserted("private_key", block{"pemKeyFile": "/key"}), nil},
	} {
		var keys []string
		for _, s := range projectOf([]*object{objectOf(authMethodKind, "", "sso", block{"config": c.config})}).secrets {
			keys = append(keys, s.key)
		}
		require.Equal(t, c.want, keys, c.config)
	}
}

func TestAWriteThatFailsTakesBackWhatItMade(t *testing.T) {
	root := t.TempDir()
	// The second file cannot be made, as its folder is a file.
	files := map[string]string{"jobs/a": "", "jobs/a/b": "", codegen.ProjectFile: ""}
	for _, folder := range []string{root, filepath.Join(root, "new", "infra")} {
		require.ErrorContains(t, writeFolder(folder, files), "cannot write the project")
		left, err := os.ReadDir(root)
		require.NoError(t, err)
		require.Empty(t, left)
	}
}
