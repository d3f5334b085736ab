package released_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// sharedObjects are in every stack of these tests, so that Nomad has records of their holders.
const sharedObjects = `resources:
  variable: {type: "nomad:Variable", properties: {namespace: %[1]s, path: shared, items: {key: value}}}
  report:
    type: nomad:Job
    properties:
      namespace: %[1]s
      spec:
        id: report
        type: batch
        parameterized: {}
        groups: [{name: app, tasks: [{name: main, driver: raw_exec, config: {command: /bin/true}}]}]
`

const packAndDispatch = `
  run: {type: "nomad:JobDispatch", properties: {namespace: %[1]s, jobId: "${report.id}", detach: false}}
  shop: {type: "nomad:Pack", properties: {namespace: %[1]s, path: shop, vars: {password: {fn::secret: hunter2}}}}
`

func requireSharedObjects(t *testing.T, c *harness.Cluster, namespace string, live bool) {
	t.Helper()
	require.Equal(t, live, c.Has(t, "/v1/var/shared?namespace="+namespace))
	require.Equal(t, !live, c.Get(t, "/v1/job/report?namespace="+namespace)["Stop"])
}

func recordsOfHolders(t *testing.T, c *harness.Cluster, namespace string) []*api.VariableMetadata {
	t.Helper()
	records, _, err := c.API.Variables().PrefixList("pulumi-nomad/holders/", &api.QueryOptions{Namespace: namespace})
	require.NoError(t, err)
	return records
}

func TestAStackOfFormat2WithAPackARecordOfHoldersAndADispatch(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	namespace := c.Namespace(t)
	maker := c.Stack(t, sharedObjects, namespace)
	s := c.Stack(t, sharedObjects+packAndDispatch, namespace)
	require.NoError(t, os.CopyFS(filepath.Join(s.Dir, "shop"), os.DirFS("testdata/shop")))
	for _, stack := range []*harness.Stack{maker, s} {
		stack.UsePlugin("plugin-format-2")
		stack.Up()
	}
	require.Len(t, recordsOfHolders(t, c, namespace), 2)
	web := c.Get(t, "/v1/job/web?namespace="+namespace)

	s.UsePlugin(harness.CurrentPlugin)
	s.Steady()
	require.NotContains(t, s.Resource("variable").Outputs["__private"], "c=")
	s.Refresh("--expect-no-changes")
	require.Contains(t, s.Resource("variable").Outputs["__private"], "c=", "the state gains its object's create index")
	require.Empty(t, s.Up().Steps)
	require.Equal(t, web["JobModifyIndex"], c.Get(t, "/v1/job/web?namespace="+namespace)["JobModifyIndex"])
	runs, _, err := c.API.Jobs().List(&api.QueryOptions{Namespace: namespace, Prefix: "report/dispatch-"})
	require.NoError(t, err)
	require.Len(t, runs, 1)
	require.NotContains(t, s.StateText(), "hunter2")

	s.Destroy()
	require.Equal(t, true, c.Get(t, "/v1/job/web?namespace="+namespace)["Stop"])
	require.False(t, c.Has(t, "/v1/var/shop/settings?namespace="+namespace))
	requireSharedObjects(t, c, namespace, true)

	maker.Destroy()
	requireSharedObjects(t, c, namespace, false)
	require.Empty(t, recordsOfHolders(t, c, namespace))
}

func TestThePluginOfFormat2HonoursOurRecordsOfHoldersThroughTheCLI(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	namespace := c.Namespace(t)
	older, ours := c.Stack(t, sharedObjects, namespace), c.Stack(t, sharedObjects, namespace)
	older.UsePlugin("plugin-format-2")
	older.Up()
	ours.Up()

	older.Destroy()
	requireSharedObjects(t, c, namespace, true)
	ours.Destroy()
	requireSharedObjects(t, c, namespace, false)
	require.Empty(t, recordsOfHolders(t, c, namespace))
}
