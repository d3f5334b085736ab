package spec

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/bounded"
	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
)

func TestMain(m *testing.M) { harness.Main(m) }

var pool = new(bounded.Pool)

var noSecrets = secrets()

// secrets makes the values at some dotted paths secret.
func secrets(marked ...string) Secrecy {
	return func(path ...string) bool {
		return slices.ContainsFunc(marked, func(secret string) bool {
			steps := strings.Split(secret, ".")
			shared := min(len(steps), len(path))
			return slices.Equal(steps[:shared], path[:shared])
		})
	}
}

func inGroup(fields string) string { return `{"id": "j", "groups": [{"name": "g", ` + fields + `}]}` }

func inTask(fields string) string { return inGroup(`"tasks": [{"name": "t", ` + fields + `}]`) }

func hclGroup(body string) string { return "job \"j\" {\ngroup \"g\" {\n" + body + "\n}\n}\n" }

func hclTask(body string) string { return hclGroup("task \"t\" {\n" + body + "\n}") }

func parserOf(t testing.TB, cluster *harness.Cluster) Parser {
	c, err := client.New(client.Settings{Address: cluster.Address, Token: cluster.Token, RequestTimeout: time.Minute})
	require.NoError(t, err)
	return jobspec.ParseOn(c)
}

func cluster(t testing.TB) Parser { return parserOf(t, harness.Nomad(t)) }

func marshal(t testing.TB, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func jobOf(t testing.TB, text string) *api.Job {
	prepared, err := Prepare(pool, text, noSecrets)
	require.NoError(t, err)
	job, err := prepared.Job(t.Context(), cluster(t))
	require.NoError(t, err, prepared.Submission().Source)
	return harness.DecodeJob(t, job)
}

var equalJobs = map[string]struct{ hcl, spec string }{
	"zero is not unset": {
		hclGroup("count = 0\nupdate {\nmax_parallel = 0\nauto_revert = false\nstagger = \"0s\"\n}\nephemeral_disk {}"),
		inGroup(`"count": 0, "update": {"maxParallel": 0, "autoRevert": false, "stagger": "0s", "canary": null}, "ephemeralDisk": {}`),
	},
	"empty is not unset": {
		hclTask("env {}\nservice { tags = [] }"),
		inTask(`"env": {}, "services": [{"tags": []}]`),
	},
	"scalars as text": {
		hclTask("leader = true\nresources { cpu = 5 }\nenv {\nA = 1\nB = true\n}"),
		inTask(`"leader": "true", "resources": {"cpu": "5"}, "env": {"A": 1, "B": true}`),
	},
	"ports and volumes": {
		hclGroup("network {\nport \"a\" {}\nport \"b\" { static = 80 }\n}\nvolume \"v\" { type = \"host\" }"),
		inGroup(`"networks": [{"ports": [{"name": "a"}, {"name": "b", "static": 80}]}], "volumes": [{"name": "v", "type": "host"}]`),
	},
	"defaults of the parser": {
		hclTask("template {}\nvault {}\nidentity { env = true }\nidentity { name = \"x\" }\nscaling \"mem\" { max = 1 }"),
		inTask(`"templates": [{}], "vault": {}, "identities": [{"env": true}, {"name": "x"}], "scalings": [{"name": "mem", "max": 1}]`),
	},
	"shorthands": {
		hclTask("constraint { distinct_hosts = true }\nconstraint { distinct_property = \"a\" }\naffinity { semver = \"1\" }"),
		inTask(`"constraints": [{"distinctHosts": true}, {"distinctProperty": "a"}], "affinities": [{"semver": "1"}]`),
	},
	"inherited": {
		hclGroup("vault { role = \"r\" }\nsecret \"s\" { provider = \"nomad\" }\ntask \"t\" {}"),
		inGroup(`"vault": {"role": "r"}, "secrets": [{"name": "s", "provider": "nomad"}], "tasks": [{"name": "t"}]`),
	},
	"driver config": {
		hclTask(`config {
			ports   = ["http"]
			none    = []
			ratio   = 0.5
			labels  = { "com.example.a" = "b" }
			mounts  = [{ type = "volume", volume_options = { labels = { a = "b" } } }]
			logging {
				type = "json"
				config { tag = "${NOMAD_ALLOC_ID}" }
			}
			mount { target = "/a" }
			mount {
				target = "/b"
				bind_options { propagation = "shared" }
			}
		}`),
		inTask(`"config": {"ports": ["http"], "none": [], "ratio": 0.5, "labels": {"com.example.a": "b"},
			"mounts": [{"type": "volume", "volume_options": {"labels": {"a": "b"}}}],
			"logging": {"type": "json", "config": {"tag": "${NOMAD_ALLOC_ID}"}},
			"mount": [{"target": "/a"}, {"target": "/b", "bind_options": [{"propagation": "shared"}]}]}`),
	},
	"typed docker": {hclTask(dockerHCL), inTask(dockerSpec)},
	"typed podman": {
		hclTask("driver = \"podman\"\nconfig {\nimage = \"a\"\nentrypoint = [\"sh\"]\nport_map { http = 80 }\n}"),
		inTask(`"podman": {"image": "a", "entrypoint": ["sh"], "portMap": {"http": 80}}`),
	},
	"typed exec":      {hclTask("driver = \"exec\"\nconfig { command = \"a\" }"), inTask(`"exec": {"command": "a"}`)},
	"typed raw_exec":  {hclTask("driver = \"raw_exec\"\nconfig { command = \"a\" }"), inTask(`"rawExec": {"command": "a"}`)},
	"typed java":      {hclTask("driver = \"java\"\nconfig { class = \"A\" }"), inTask(`"java": {"class": "A"}`)},
	"scaling policy":  {hclGroup(twoChecks), inGroup(`"scaling": {"max": 3, "policy": {"cooldown": "1m", "check": {` + checkA + `, ` + checkB + `}}}`)},
	"checks in order": {hclGroup(twoChecks), inGroup(`"scaling": {"max": 3, "policy": {"cooldown": "1m", "check": [{` + checkA + `}, {` + checkB + `}]}}`)},
	"any key in meta": {
		"job \"j\" {\nmeta = {\"a.b\" = \"c\"}\ngroup \"g\" {\nmeta = {\"1\" = \"c\"}\ntask \"t\" {\nenv = {\"a b\" = \"c\"}\n}\n}\n}",
		`{"id": "j", "meta": {"a.b": "c"}, "groups": [{"name": "g", "meta": {"1": "c"}, "tasks": [{"name": "t", "env": {"a b": "c"}}]}]}`,
	},
}

const (
	twoChecks = `scaling {
		max = 3
		policy {
			cooldown = "1m"
			check "a" {
				query = "q"
				strategy "target-value" { target = 5 }
			}
			check "b" {
				strategy "fixed" {}
			}
		}
	}`
	checkA = `"a": {"query": "q", "strategy": {"target-value": {"target": 5}}}`
	checkB = `"b": {"strategy": {"fixed": {}}}`
)

func TestASpecIsTheSameJobAsItsHCL(t *testing.T) {
	t.Parallel()
	for name, c := range equalJobs {
		t.Run(name, func(t *testing.T) {
			want := harness.JobFile{Text: c.hcl}.Parsed(t)
			require.Equal(t, want, jobOf(t, c.spec))

			conversion, err := Convert(t.Context(), File{Text: c.hcl}, cluster(t))
			require.NoError(t, err)
			require.Empty(t, conversion.Warnings)
			require.Equal(t, want, jobOf(t, marshal(t, conversion.Spec)), "converted")
		})
	}
}

func TestTextArrivesAsWritten(t *testing.T) {
	t.Parallel()
	pieces := []string{"$", "$", "%", "{", "}", "${NOMAD_PORT_http}", "%{ if }", "~", `"`, `\`, `\n`, "\n", "\n", "\r\n", "\t", " ",
		"EOT", "EOT2", "a", "é", "e\u0301", "\u0301", "🎉", "\x00", "\u0085", "\u2028", "\uFEFF", "<&>", "#", "/*"}
	random := rand.New(rand.NewPCG(1, 2))
	var texts []string
	byText := map[string]string{}
	for i := range 1500 {
		text, usable := "", pieces[:len(pieces)-i%2*13] // every other one suits a heredoc more often
		for range random.IntN(9) {
			text += usable[random.IntN(len(usable))]
		}
		texts, byText[text] = append(texts, text), text
	}
	var templates, volumes []map[string]string
	for text := range byText {
		templates = append(templates, map[string]string{"data": text, "destination": text})
		volumes = append(volumes, map[string]string{"name": text + "v"})
	}
	all := marshal(t, byText)
	group := jobOf(t, inGroup(`"volumes": `+marshal(t, volumes)+`, "tasks": [{"name": "t", "env": `+all+`, "config": `+all+
		`, "templates": `+marshal(t, templates)+`, "services": [{"tags": `+marshal(t, texts)+`, "meta": `+all+`}]}]`)).TaskGroups[0]
	task := group.Tasks[0]
	require.Equal(t, texts, task.Services[0].Tags)
	for i, template := range task.Templates {
		text := templates[i]["data"]
		require.Equal(t, []any{text, text, text, text, text + "v"},
			[]any{*template.EmbeddedTmpl, task.Env[text], task.Config[text], task.Services[0].Meta[text], group.Volumes[text+"v"].Name})
	}
	require.Len(t, task.Templates, len(byText))
}

// example gives a value to every field, apart from those that skip names.
func example(t Type, skip map[string]bool) any {
	switch t.Kind {
	case Object:
		object := map[string]any{}
		for _, f := range t.Block.Fields {
			if !skip[f.key] && (f.apiName != "" || f.isLabel) {
				object[f.Name] = example(f.Type, skip)
			}
		}
		return object
	case List:
		return []any{example(*t.Element, skip)}
	case Map:
		return map[string]any{"key": example(*t.Element, skip)}
	case FreeForm:
		return map[string]any{"key": map[string]any{"nested": 1.0}}
	case String:
		if t.Enum != nil {
			return t.Enum.Values[len(t.Enum.Values)-1]
		}
	}
	return map[Kind]any{String: "text", Duration: "1h2m", Int: 7.0, Number: 0.5, Bool: true}[t.Kind]
}

func TestEveryFieldGoesThereAndBack(t *testing.T) {
	t.Parallel()
	// Name and Vault's env would equal their defaults, and a group's scaling has only one type.
	skip := map[string]bool{"Job.name": true, "Vault.env": true, "Scaling.type": true}
	for {
		want := example(Type{Kind: Object, Block: Types().Job}, skip)
		prepared, err := Prepare(pool, marshal(t, want), noSecrets)
		require.NoError(t, err)
		text, err := prepared.Job(t.Context(), cluster(t))
		if err == nil {
			var job map[string]any
			require.NoError(t, json.Unmarshal(text, &job))
			require.Empty(t, differences(want, fromObject(job, Types().Job), "spec"))
			break
		}
		// nomad/api is newer than the server, which says what it lacks.
		before := len(skip)
		for _, path := range prepared.paths {
			if f := fieldAt(path); f != nil && strings.Contains(err.Error(), path.String()+": "+unknownToCluster) {
				skip[f.key] = true
			}
		}
		require.Greater(t, len(skip), before, err)
	}
	t.Log("not tried:", skip)
	require.Less(t, len(skip), 30)
}

func TestAFieldThatTheClusterLacksIsAnError(t *testing.T) {
	t.Parallel()
	prepared, err := Prepare(pool, inTask(`"templates": [{"data": "a\nb\nc"}], "secrets": [{"name": "s"}]`), noSecrets)
	require.NoError(t, err)
	_, err = prepared.Job(t.Context(), parserOf(t, harness.OldNomad(t)))
	require.EqualError(t, err, "spec.groups[0].tasks[0].secrets[0]: the cluster's version of Nomad does not take this field here")
}

func TestTheSourceIsReadableAndHoldsNoSecret(t *testing.T) {
	text := inTask(`"driver": "docker", "env": {"KEY": "hunter2", "PORT": "${NOMAD_PORT_http}"},
		"config": {"args": ["-key", "hunter2"], "logging": {"type": "json"}}, "templates": [{"data": "a\n${b}\n"}]`)
	const task = "groups.0.tasks.0."
	source := func(marked ...string) string {
		prepared, err := Prepare(pool, text, secrets(marked...))
		require.NoError(t, err)
		return prepared.Submission().Source
	}
	require.Equal(t, `variable "secret_1" {
  description = "spec.groups[0].tasks[0].config.args[1]"
}

variable "secret_2" {
  description = "spec.groups[0].tasks[0].env.KEY"
}

job "j" {
  group "g" {
    task "t" {
      driver = "docker"

      config {
        args = ["-key", var.secret_1]

        logging {
          type = "json"
        }
      }

      env {
        KEY = var.secret_2
        PORT = "$${NOMAD_PORT_http}"
      }

      template {
        data = <<EOT
a
$${b}
EOT
      }
    }
  }
}
`, source(task+"env.KEY", task+"config.args.1"))
	for _, secret := range []string{task + "env", task + "config.args", task + "name", "id", "groups"} {
		require.Empty(t, source(secret), secret)
	}
}

func TestAParsersErrorKeepsAllButTheSecrets(t *testing.T) {
	const task = "groups.0.tasks.0."
	prepared, err := Prepare(pool, inTask(`"user": "admin", "env": {"KEY": "hunter2"}, "meta": {"codename": 4711}`), secrets(task+"env.KEY", task+"meta"))
	require.NoError(t, err)
	// The refusal is injected, as few values that pass Validate fail in the parser.
	_, err = prepared.Job(t.Context(), func(context.Context, string, string) (json.RawMessage, error) {
		return nil, &jobspec.Refusal{Body: `input.hcl:4,7-11: Bad value; "admin" cannot have "hunter2", nor codename = 4711.`}
	})
	require.EqualError(t, err, `spec.groups[0].tasks[0].user: Bad value; "admin" cannot have "[secret]", nor [secret] = [secret].`)
}

func TestConvertTakesWhatTheCLITakes(t *testing.T) {
	t.Parallel()
	nomad, err := sandbox.Bin("nomad")
	require.NoError(t, err)
	file := File{
		Text: "variable \"a\" {}\nvariable \"b\" { type = list(string) }\n" +
			hclTask("user = var.a\nconfig { args = var.b }\ntemplate { data = basename(\"x/y\") }\nkill_timeout = \"300s\""),
		VarFiles: []string{"a = \"file\"\nb = [\"1\"]", `{"b": ["2"]}`},
		Vars:     map[string]string{"a": "flag"},
	}
	for _, parse := range []Parser{cluster(t), CLIParser(nomad)} {
		conversion, err := Convert(t.Context(), file, parse)
		require.NoError(t, err)
		require.Empty(t, conversion.Warnings)
		require.JSONEq(t, inTask(`"user": "flag", "config": {"args": ["2"]}, "templates": [{"data": "y"}], "killTimeout": "5m"`),
			marshal(t, conversion.Spec))

		_, err = Convert(t.Context(), File{Text: hclTask("nope = 1")}, parse)
		require.ErrorContains(t, err, "line 4, column 1: Unsupported argument")
	}
}

func TestConvertTellsWhatASpecCannotKeep(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]string{
		`{"ID": "j", "Version": 3, "Status": "running", "Stop": true, "Future": 1}`: {
			"the spec cannot keep Job.Future as it is", "the spec cannot keep Job.Stop as it is"},
		hclTask("user = uuidv4()"): {"the job calls uuidv4 or bcrypt; the spec holds the result of one call"},
	} {
		conversion, err := Convert(t.Context(), File{Text: text}, cluster(t))
		require.NoError(t, err)
		require.Equal(t, want, conversion.Warnings)
	}
}
