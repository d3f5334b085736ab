package plan

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
)

// The meta keys by which nomad-pack knows its jobs. A Pack writes them too, except for the path.
const (
	packNameKey       = "pack.name"
	packPathKey       = "pack.path"
	deploymentNameKey = "pack.deployment_name"
)

// deployedByNomadPack recognises the job that nomad-pack runs as the very deployment that a Pack is.
func deployedByNomadPack(job document.Object, live *document.Stored) bool {
	meta := job.Child("Meta")
	ours := deploymentOf(meta.Text(packNameKey), meta.Text(deploymentNameKey))
	theirs := deploymentOf(live.Meta[packNameKey], live.Meta[deploymentNameKey])
	same := ours == theirs || meta.Text(deploymentNameKey) == live.Meta[deploymentNameKey]
	return live.Meta[packPathKey] != "" && meta[packPathKey] == nil && ours != "" && same
}

// deploymentOf takes the ref off a default deployment name, which is <pack>@<ref>.
func deploymentOf(pack, deploymentName string) string {
	if pack != "" && strings.HasPrefix(deploymentName, pack+"@") {
		return pack
	}
	return deploymentName
}

// otherDeployment returns the refusal for a live job of another deployment of a pack, or nothing for any other job.
func otherDeployment(want Want, live *document.Stored) string {
	ours, theirs := want.Job.Child("Meta").Text(deploymentNameKey), live.Meta[deploymentNameKey]
	if ours == "" || theirs == "" || ours == theirs {
		return ""
	}
	shown := strconv.Quote(ours)
	if want.SecretSource {
		shown = "another"
	}
	return fmt.Sprintf("job %q belongs to the pack deployment %q, and this is %s, so it was left as it is. "+
		"To run both, give this job another ID or namespace; if the Pack was renamed, give it an alias; "+
		"to take the job over, set deploymentName to the name that it has, or turn on the provider setting adoptExisting",
		want.Address.ID, theirs, shown)
}
