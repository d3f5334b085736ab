package adopt

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/provider/codegen"
	"github.com/puluminomad/pulumi-nomad/upstream"
)

// jobsFolder holds a project's job files.
const jobsFolder = "jobs"

var jobSuffix = regexp.MustCompile(`-job(?:-(\d+))?$`)

func (d *declaration) job() {
	job, namespace := d.object.job, d.object.Namespace
	if job.Spec != nil {
		d.Inputs = map[string]any{"spec": job.Spec}
		d.referToVolumes(job.Spec)
	} else {
		d.jobFile(job)
	}
	if job.PreserveCounts {
		d.Inputs["preserveCounts"] = true
	}
	if job.RunsToCompletion {
		d.Comment = "Nomad collects this job after it has finished. A refresh and an update then run it again."
	}
	d.dependOn(d.index[address{kind: nodePoolKind, name: job.NodePool}])
	for _, volume := range job.Volumes {
		d.dependOn(d.index[volumeAddress(volume.Type, namespace, volume.Source)])
	}
	for _, path := range job.VariablePaths {
		d.dependOn(d.index[address{variableKind, namespace, path}])
	}
}

func (d *declaration) jobFile(job upstream.JobDeclaration) {
	extension := "hcl"
	if job.JSON {
		extension = "json"
	}
	// The resource web-job has the file web, and web-job-2 has web_2, which no name can be.
	stem := strings.TrimSuffix(jobSuffix.ReplaceAllString(d.Name, "_$1"), "_")
	file := stem + ".nomad." + extension
	for number := 2; d.jobFiles[file]; number++ {
		file = fmt.Sprintf("%s_%d.nomad.%s", stem, number, extension)
	}
	d.jobFiles[file] = true
	path := jobsFolder + "/" + file
	d.files[path] = job.Jobspec
	d.Inputs = map[string]any{"jobspec": codegen.File(path)}
	if d.object.Namespace != api.DefaultNamespace {
		d.Inputs["namespace"] = d.object.Namespace
	}
	if job.JSON {
		d.Inputs["json"] = true
	}
	if len(job.Vars) > 0 {
		vars := map[string]any{}
		for name, value := range job.Vars {
			vars[name] = value
		}
		d.Inputs["hcl2"] = map[string]any{"vars": vars}
	}
}

func (d *declaration) referToVolumes(spec map[string]any) {
	for _, group := range objectsIn(spec["groups"]) {
		for _, volume := range objectsIn(group["volumes"]) {
			volumeType, _ := volume["type"].(string)
			if source, isSet := volume["source"].(string); isSet && volume["perAlloc"] != true {
				volume["source"] = d.output(volumeAddress(volumeType, d.object.Namespace, source))
			}
		}
	}
}

func volumeAddress(volumeType, namespace, source string) address {
	if volumeType == api.CSIVolumeTypeCSI {
		return address{csiVolumeKind, namespace, source}
	}
	return address{hostVolumeKind, namespace, source}
}

func objectsIn(list any) (objects []map[string]any) {
	items, _ := list.([]any)
	for _, item := range items {
		objects = append(objects, item.(map[string]any))
	}
	return objects
}
