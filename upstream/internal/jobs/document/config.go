package document

import "github.com/puluminomad/pulumi-nomad/upstream/drivers"

// KeepConfigSpelling gives each task of job the live task's config, where the driver reads both alike. Nomad
// compares configs as they are written, and would restart the task for 8080 in place of "8080".
func KeepConfigSpelling(job, live Object) {
	liveGroups := live.Named("TaskGroups")
	for _, group := range job.Children("TaskGroups") {
		liveTasks := liveGroups[group.Text("Name")].Named("Tasks")
		for _, task := range group.Children("Tasks") {
			own, running := task.Child("Config"), liveTasks[task.Text("Name")].Child("Config")
			if own == nil || running == nil || equal(map[string]any(own), map[string]any(running)) {
				continue
			}
			if driver, known := drivers.Find(task.Text("Driver")); known && driver.ReadsAlike(own, running) {
				task.Set("Config", clone(map[string]any(running)))
			}
		}
	}
}
