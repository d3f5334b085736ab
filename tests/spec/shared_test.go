//go:build shared

package spec_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/tests/program"
)

// These are strangers' jobs. They go only to the idle cluster, where none can run.

type publicJob struct {
	File, Nomad string
	Vars        map[string]string

	file      harness.JobFile
	namespace string
}

var namespaceSetting = regexp.MustCompile(`(?m)^\s*namespace\s*= "(.+)"`)

func publicJobs(t *testing.T, accepted bool) map[string]*publicJob {
	root := filepath.Join(os.Getenv("SHARED"), "jobs")
	manifest, err := os.ReadFile(filepath.Join(root, "manifest.json"))
	require.NoError(t, err, "set SHARED to the folder that holds jobs/")
	var jobs map[string]*publicJob
	require.NoError(t, json.Unmarshal(manifest, &jobs))
	maps.DeleteFunc(jobs, func(_ string, job *publicJob) bool { return (job.Nomad == "registered") != accepted })
	require.NotEmpty(t, jobs)
	for name, job := range jobs {
		text, err := os.ReadFile(filepath.Join(root, name, job.File))
		require.NoError(t, err)
		job.file = harness.JobFile{
			Dir: filepath.Join(root, name), Text: string(text), JSON: filepath.Ext(job.File) == ".json", Vars: job.Vars,
		}
		// Some jobs share an ID, so each that names no namespace gets one of its own.
		job.namespace = name
		if named := namespaceSetting.FindStringSubmatch(job.file.Text); named != nil {
			job.namespace = named[1]
		}
		_, err = idle(t).API.Namespaces().Register(&api.Namespace{Name: job.namespace}, nil)
		require.NoError(t, err)
	}
	return jobs
}

func (j *publicJob) runWithCLI(t *testing.T) (stderr string, err error) {
	_, stderr, err = j.file.Run(t, append(idle(t).Env(), "NOMAD_NAMESPACE="+j.namespace), "-detach")
	return stderr, err
}

func (j *publicJob) asJobspec() object {
	return jobResource(object{
		"namespace": j.namespace, "purgeOnDestroy": true,
		"jobspec": strings.ReplaceAll(j.file.Text, "$", "$$"),
		"hcl2":    object{"vars": j.Vars, "allowFs": true, "baseDir": j.file.Dir},
	})
}

func (j *publicJob) convert(t *testing.T, language string) string {
	args := []string{"-language", language, j.File}
	for name, value := range j.Vars {
		args = append(args, "-var", name+"="+value)
	}
	code, messages, err := convert(t, j.file.Dir, idle(t).Env(), args...)
	require.NoError(t, err, messages)
	if !j.isVolatile() {
		assert.Empty(t, messages, j.File)
	}
	return code
}

// asSpec adds the variables that the resource refers to.
func (j *publicJob) asSpec(t *testing.T, variables object) object {
	var converted struct {
		Variables object
		Resources map[string]struct{ Properties object }
	}
	require.NoError(t, yaml.Unmarshal([]byte(j.convert(t, "yaml")), &converted))
	require.Len(t, converted.Resources, 1)
	maps.Copy(variables, converted.Variables)
	properties := slices.Collect(maps.Values(converted.Resources))[0].Properties
	properties["namespace"], properties["purgeOnDestroy"] = j.namespace, true
	return jobResource(properties)
}

func (j *publicJob) isVolatile() bool { return strings.Contains(j.file.Text, "uuidv4(") }

var uuid = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

func (j *publicJob) comparable(job string) string {
	if j.isVolatile() {
		return uuid.ReplaceAllString(job, "UUID")
	}
	return job
}

func TestPublicJobsRegisterAsWithTheCLI(t *testing.T) {
	t.Parallel()
	cluster, jobs := idle(t), publicJobs(t, true)
	want, jobspecs, specs := map[string]string{}, map[string]object{}, map[string]object{}
	variables := object{}
	for name, job := range jobs {
		stderr, err := job.runWithCLI(t)
		require.NoError(t, err, stderr)
		want[name] = job.comparable(takeJob(t, cluster, job.namespace))
		jobspecs[name], specs[name] = job.asJobspec(), job.asSpec(t, variables)
	}
	s := cluster.Stack(t, "")
	registersTheSame := func(form string, resources map[string]object) {
		declare(t, s, variables, resources)
		s.Up()
		for name := range resources {
			job := jobs[name]
			assert.Equal(t, want[name], job.comparable(onlyJob(t, cluster, job.namespace)), "%s %s", name, form)
		}
		s.Steady()
		s.Steady("--refresh")
	}
	registersTheSame("as a jobspec", jobspecs)
	s.Destroy()
	registersTheSame("as a spec", specs)

	// The job's version is among what is compared, so the switch may make no new one.
	maps.DeleteFunc(jobspecs, func(name string, _ object) bool { return jobs[name].isVolatile() })
	registersTheSame("after a switch from spec to jobspec", jobspecs)
	t.Logf("%d jobs", len(jobs))
}

func TestPublicJobsAreRefusedAsByTheCLI(t *testing.T) {
	t.Parallel()
	position := regexp.MustCompile(`:(\d+),(\d+)[-,\d]*: ([^;]+);`)
	refusal := regexp.MustCompile(`(?s)Unexpected response code: \d+ \((?:.*\* )?([^\n]+?)\)?\s*$`)
	for name, job := range publicJobs(t, false) {
		t.Run(name, func(t *testing.T) {
			stderr, err := job.runWithCLI(t)
			require.Error(t, err)
			s := idle(t).Stack(t, "")
			declare(t, s, object{}, map[string]object{name: job.asJobspec()})
			output := s.Fail("up").Output
			if m := position.FindStringSubmatch(stderr); m != nil {
				require.Contains(t, output, "line "+m[1]+", column "+m[2]+": "+m[3])
			} else {
				require.Regexp(t, refusal, stderr)
				require.Contains(t, output, refusal.FindStringSubmatch(stderr)[1])
			}
			require.Empty(t, s.State())
		})
	}
}

func TestPublicJobsConvertToProgramsThatTypeCheck(t *testing.T) {
	t.Parallel()
	python, typescript, goModule := map[string]string{}, map[string]string{}, t.TempDir()
	for name, job := range publicJobs(t, true) {
		name = strings.ReplaceAll(name, "-", "_")
		python[name+".py"], typescript[name+".ts"] = job.convert(t, "python"), job.convert(t, "typescript")
		require.NoError(t, os.Mkdir(filepath.Join(goModule, name), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(goModule, name, "main.go"), []byte(job.convert(t, "go")), 0o600))
	}
	assert.Empty(t, typeCheck(t, "python", python))
	assert.Empty(t, typeCheck(t, "typescript", typescript))
	program.Go(t, goModule, "vet", "./...")
}
