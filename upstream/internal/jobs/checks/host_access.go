package checks

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/zclconf/go-cty/cty"
)

// forbiddenHostAccess judges only Docker, as no other driver tells what its node allows.
func forbiddenHostAccess(t task) []mistake {
	if t.Driver != "docker" {
		return nil
	}
	var found []mistake
	if privileged, known := knownAs(t.Config["privileged"], cty.Bool); known && privileged.True() && t.noNodeAllows("privileged") {
		found = append(found, mistake{"config.privileged", "no node that could run the task allows privileged containers. " +
			"Remove this, or set allow_privileged in the nodes' docker plugin."})
	}
	if mounts := t.hostMounts(); len(mounts) > 0 && t.noNodeAllows("volumes") {
		for _, mount := range mounts {
			found = append(found, mistake{mount.place, fmt.Sprintf("no node that could run the task lets Docker mount %s. Use a path in "+
				"the task's folder or a host volume, or set volumes { enabled = true } in the nodes' docker plugin.", mount.what)})
		}
	}
	return found
}

func (t task) noNodeAllows(feature string) bool {
	return t.runsOnlyOn(func(node *api.NodeListStub) bool {
		return node.Drivers[t.Driver].Attributes["driver.docker."+feature+".enabled"] != "true"
	})
}

type hostMount struct{ place, what string }

// hostMounts returns what the task mounts from outside its allocation.
func (t task) hostMounts() []hostMount {
	var mounts []hostMount
	if driver, known := knownText(t.Config["volume_driver"]); known && driver != "" {
		mounts = append(mounts, hostMount{"config.volume_driver", "the volumes of a volume driver"})
	}
	volumes, _ := t.Config["volumes"].([]any)
	for _, volume := range volumes {
		mapping, _ := volume.(string)
		if source, _, _ := strings.Cut(mapping, ":"); leavesTheAllocation(source) {
			mounts = append(mounts, hostMount{"config.volumes", "the host's path " + t.quote(source)})
		}
	}
	for _, name := range []string{"mount", "mounts"} {
		bodies, _ := bodiesOf(t.Config[name])
		for i, mount := range bodies {
			place := itemPlace("config."+name, i, len(bodies))
			source, _ := mount["source"].(string)
			switch {
			case mount["type"] == "bind" && leavesTheAllocation(source):
				mounts = append(mounts, hostMount{place, "the host's path " + t.quote(source)})
			case mount["type"] == "volume" || isUnset(mount["type"]):
				mounts = append(mounts, hostMount{place, "a volume of its own"})
			}
		}
	}
	return mounts
}

// containerFolder matches the variables that are absolute paths in the container, and so mean nothing on the host.
var containerFolder = regexp.MustCompile(`^\$\{NOMAD_(ALLOC|TASK|SECRETS)_DIR\}`)

// leavesTheAllocation resolves a source as Docker's driver does: from the task's folder, inside the allocation's.
func leavesTheAllocation(source string) bool {
	source = containerFolder.ReplaceAllString(source, "/folder")
	// With the allocation's ID in it, even an absolute path can lead there.
	if strings.Contains(source, "${") {
		return false
	}
	return path.IsAbs(source) || strings.HasPrefix(path.Join("task", source)+"/", "../")
}
