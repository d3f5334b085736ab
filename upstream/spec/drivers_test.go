package spec

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/drivers"
)

const (
	dockerHCL = `driver = "docker"
	config {
		image      = "web:1"
		args       = []
		force_pull = false
		shm_size   = 8589934592
		labels     = { "com.example.a" = "b" }
		ulimit     = { nofile = "1024" }
		logging {
			config { tag = "${NOMAD_ALLOC_ID}" }
		}
		mount { target = "/a" }
		mount {
			volume_options {
				labels = { "a.b" = "c" }
			}
		}
	}`
	dockerSpec = `"docker": {"image": "web:1", "args": [], "forcePull": false, "shmSize": 8589934592,
		"labels": {"com.example.a": "b"}, "ulimit": {"nofile": "1024"}, "logging": {"config": {"tag": "${NOMAD_ALLOC_ID}"}},
		"mount": [{"target": "/a"}, {"volumeOptions": {"labels": {"a.b": "c"}}}]}`
)

// everyKey gives a value to each field of a typed driver, and checks that these are the table's keys.
func everyKey(t *testing.T, b *Block, keys []drivers.Key) map[string]any {
	require.Len(t, b.Fields, len(keys), b.Name)
	object := map[string]any{}
	for i, f := range b.Fields {
		require.Equal(t, keys[i].Name, f.hclName)
		require.NotEmpty(t, f.Description)
		switch keys[i].Type {
		case drivers.Block:
			object[f.Name] = everyKey(t, f.Block, keys[i].Keys)
		case drivers.BlockList:
			object[f.Name] = []any{everyKey(t, f.Element.Block, keys[i].Keys)}
		default:
			object[f.Name] = example(f.Type, nil)
		}
	}
	return object
}

func TestEveryKeyOfATypedDriverGoesThereAndBack(t *testing.T) {
	t.Parallel()
	for _, name := range typedDrivers {
		driver, _ := drivers.Find(name)
		field := Types().byName["Task"].Field(camelCase(name))
		want := inTask(`"` + field.Name + `": ` + marshal(t, everyKey(t, field.Block, driver.Keys)))
		job := jobOf(t, want)
		require.Equal(t, name, job.TaskGroups[0].Tasks[0].Driver)
		require.Len(t, job.TaskGroups[0].Tasks[0].Config, len(driver.Keys))
		got, err := FromJob(job)
		require.NoError(t, err)
		require.JSONEq(t, want, marshal(t, got))
	}
}

func TestTheTypedFormIsWrittenOnlyWhenItHoldsEverything(t *testing.T) {
	for config, isTyped := range map[string]bool{
		`{"image": "a", "labels": [{"a.b": "c"}], "auth": [{}], "pids_limit": 5}`: true,

		`null`:                            false,
		`{"command": "a"}`:                false,
		`{"image": "a", "from_2030": 1}`:  false,
		`{"image": "a", "command": null}`: false,
		`{"image": "a", "args": [8080]}`:  false,
		`{"image": "a", "tty": "true"}`:   false,
		`{"image": "a", "mount": []}`:     false,

		`{"image": "a", "pids_limit": 4294967296}`:                     false,
		`{"image": "a", "labels": [{"a": "b"}, {"c": "d"}]}`:           false,
		`{"image": "a", "logging": [{"tpye": "a"}]}`:                   false,
		`{"image": "a", "mounts": [{"bind_options": {}}]}`:             false,
		`{"image": "a", "mount": [{"target": "/a"}, {"readonly": 1}]}`: false,
	} {
		got, err := FromJob(json.RawMessage(`{"ID": "j", "TaskGroups": [{"Name": "g", "Tasks": [{"Name": "t", "Driver": "docker", "Config": ` + config + `}]}]}`))
		require.NoError(t, err)
		text := marshal(t, got)
		require.Equal(t, isTyped, strings.Contains(text, `"docker":`), config)
		require.Equal(t, !isTyped, strings.Contains(text, `"driver":"docker"`), config)
	}
}

func TestMistakesInATypedDriver(t *testing.T) {
	const task = "spec.groups[0].tasks[0]"
	for fields, want := range map[string]string{
		`"docker": {}`: ".docker.image: is required",
		`"docker": {"image": "a", "force_pull": true}`:               `.docker.force_pull: no such field; did you mean "forcePull"?`,
		`"docker": {"image": "a", "mount": [{"readonly": "yes"}]}`:   ".docker.mount[0].readonly: must be true or false",
		`"docker": {"image": "a"}, "driver": "docker", "config": {}`: ".docker: takes the place of driver and config; remove driver and config",
		`"docker": {"image": "a"}, "java": {}`:                       ": has docker and java, but a task has one driver; keep one of them",
	} {
		_, err := Prepare(pool, inTask(fields), noSecrets)
		require.EqualError(t, err, task+want)
	}
}

func TestIgnoredPathsOfATypedDriver(t *testing.T) {
	for path, want := range map[string]string{
		"docker": "Config", "docker.forcePull": "Config.force_pull", "podman.logging.driver": "Config.logging",
	} {
		got, found := APIPath(strings.Split("groups.0.tasks.1."+path, "."))
		require.True(t, found)
		require.Equal(t, "TaskGroups.0.Tasks.1."+want, strings.Join(got, "."))
	}
}
