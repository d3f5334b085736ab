package volume_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAVolumeThatSomebodyElseHasMadeAgainIsTheirs(t *testing.T) {
	f := setUp(t)
	volumes := []string{
		f.declare("made", "CsiVolume", "volumeId: made, name: NS-made, pluginId: folders"),
		f.declare("registered", "CsiVolumeRegistration", "volumeId: registered, pluginId: folders, externalId: "+f.storage("NS-storage")),
		f.declare("host", "DynamicHostVolume", "name: NS-host, pluginId: mkdir"),
	}
	stale, other := f.stack(volumes...), f.stack(volumes...)
	stale.Up()
	inNamespace := &api.WriteOptions{Namespace: f.namespace}
	for _, id := range []string{"made", "registered"} {
		require.NoError(t, f.API.CSIVolumes().Deregister(id, false, inNamespace))
	}
	_, _, err := f.API.HostVolumes().Delete(&api.HostVolumeDeleteRequest{ID: stale.Resource("host").ID}, inNamespace)
	require.NoError(t, err)
	other.Up()
	files := f.writeData(other)

	// The new host volume has another ID, so only the CSI volumes can be mistaken.
	said := strings.Join(stale.Destroy().Messages, "\n")
	assert.Equal(t, 2, strings.Count(said, "this one was made since"), said)
	other.Steady("--refresh")
	for _, file := range files {
		assert.FileExists(t, file)
	}
}
