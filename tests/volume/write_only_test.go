package volume_test

import (
	"bytes"
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/volume/csiplugin"
)

func TestWriteOnlyValuesAndPolicyOverride(t *testing.T) {
	f := setUp(t)
	// Sentinel is Enterprise's, so the proxy stands in for a soft-mandatory policy that always fails.
	proxy := f.Proxy(t)
	var overrides atomic.Int32
	proxy.Inject("PUT /v1/volume/", harness.Always, func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		body, _ := io.ReadAll(r.Body)
		if !bytes.Contains(body, []byte(`"PolicyOverride":true`)) {
			http.Error(w, "no-volumes : Result: false", http.StatusInternalServerError)
			return
		}
		overrides.Add(1)
		r.Body = io.NopCloser(bytes.NewReader(body))
		nomad.ServeHTTP(w, r)
	})
	hostVolume := f.declare("host", "DynamicHostVolumeRegistration", "name: NS, nodeId: NODE, policyOverride: true, hostPath: "+t.TempDir())
	with := func(hidden string) string {
		return program(hostVolume, f.declare("made", "CsiVolume", "volumeId: made, name: NS, pluginId: folders, policyOverride: true, "+hidden))
	}
	s := f.Stack(t, with(`secretsWo: '{"key": "hush-one", "old": "hush"}', secretsWoVersion: 1,
      mountOptions: {fsType: ext4, mountFlagsWo: '["password=hush-one"]', mountFlagsWoVersion: 1}`))
	s.Setenv("NOMAD_ADDR", proxy.Address)
	require.NotContains(t, s.Up("--diff").Output+s.StateText(), "hush")
	require.EqualValues(t, 2, overrides.Load())
	var made csi.CreateVolumeRequest
	require.NoError(t, f.store.Last(csiplugin.ExternalID(f.namespace), &made))
	require.Equal(t, "hush-one", made.GetSecrets()["key"])
	require.Equal(t, []string{"password=hush-one"}, made.GetVolumeCapabilities()[0].GetMount().GetMountFlags())

	s.Program(with(`secretsWo: '{"key": "hush-two"}', secretsWoVersion: 2, mountOptions: {fsType: ext4}`))
	result := s.Up("--refresh", "--diff")
	require.Equal(t, map[string][]string{"made": {"update"}}, result.Steps)
	require.NotContains(t, result.Output+s.StateText(), "hush")
	var updated csi.ValidateVolumeCapabilitiesRequest
	require.NoError(t, f.store.Last(csiplugin.ExternalID(f.namespace), &updated))
	require.Equal(t, map[string]string{"key": "hush-two"}, updated.GetSecrets())
	require.Empty(t, updated.GetVolumeCapabilities()[0].GetMount().GetMountFlags())

	s.Destroy()
	require.NoDirExists(t, f.store.Folder(csiplugin.ExternalID(f.namespace)))
}
