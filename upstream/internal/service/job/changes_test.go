package job

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

func TestMain(m *testing.M) { harness.Main(m) }

const bareJob = `job "j%d" {
  #job
  group "g" {
    volume "data" {
      type   = "host"
      source = "data"
    }
    #group
    task "other" {
      driver = "raw_exec"
    }
    task "t" {
      driver = "raw_exec"
      #task
    }
  }
}`

// Each block has N in the place of a value that the test changes.
var blocks = [][2]string{
	{"job", `spread { attribute = "${meta.rackN}" }`},
	{"job", "affinity {\nattribute = \"${meta.rack}\"\nvalue = \"N\"\n}"},
	{"job", `ui { description = "N" }`},
	{"job", `update { stagger = "Ns" }`},
	{"job", `meta { a = "N" }`},
	{"group", `spread { attribute = "${meta.rackN}" }`},
	{"group", `migrate { max_parallel = 1N }`},
	{"group", `ephemeral_disk { size = 50N }`},
	{"group", `restart { attempts = 1N }`},
	{"group", `reschedule { delay = "1Ns" }`},
	{"group", `disconnect { lost_after = "Nh" }`},
	{"group", `shutdown_delay = "Ns"`},
	{"group", "network {\nport \"p\" { static = 800N }\n}"},
	{"group", "network {\ndns { servers = [\"127.0.0.N\"] }\n}"},
	{"group", "scaling {\nmin = 1\nmax = N\n}"},
	{"group", "service {\nname = \"s\"\nprovider = \"nomad\"\nmeta { a = \"N\" }\n}"},
	{"group", "volume \"v\" {\ntype = \"host\"\nsource = \"sN\"\n}"},
	{"task", "lifecycle {\nhook = \"prestart\"\nsidecar = N == 1\n}"},
	{"task", "csi_plugin {\nid = \"pN\"\ntype = \"node\"\n}"},
	{"task", "volume_mount {\nvolume = \"data\"\ndestination = \"/N\"\n}"},
	{"task", `action "a" { command = "/bin/N" }`},
	{"task", "identity {\nname = \"i\"\naud = [\"N\"]\n}"},
	{"task", `logs { max_files = N }`},
	{"task", `restart { attempts = 1N }`},
	{"task", `artifact { source = "http://127.0.0.1/N" }`},
	{"task", "template {\ndestination = \"local/a\"\ndata = \"N\"\n}"},
	{"task", "resources {\ndevice \"gpu\" { count = N }\n}"},
	{"task", "config {\nnested { a = N }\n}"},
	{"task", `kill_timeout = "1Ns"`},
}

// Nomad's plan is blind to some fields. Adoption, import and the preview must not be.
func TestAddingChangingOrRemovingAnyBlockIsADifference(t *testing.T) {
	for _, program := range []string{"nomad", "nomad-old"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			agent := harness.Start(t, sandbox.AgentConfig{Program: program, Role: sandbox.Server})
			c, err := client.New(client.Settings{Address: agent.Address, Token: agent.Token, RequestTimeout: time.Minute})
			require.NoError(t, err)
			for i, block := range blocks {
				t.Run(block[0]+" "+strings.Fields(block[1])[0], func(t *testing.T) {
					var variants []*desired
					for _, text := range []string{"", strings.ReplaceAll(block[1], "N", "1"), strings.ReplaceAll(block[1], "N", "2")} {
						want, err := render(t.Context(), c, inputs{Jobspec: strings.Replace(fmt.Sprintf(bareJob, i), "#"+block[0], text, 1)})
						require.NoError(t, err)
						variants = append(variants, want)
					}
					requireAllDiffer(t, variants)
				})
			}
		})
	}
}

func requireAllDiffer(t *testing.T, variants []*desired) {
	for stored, registered := range variants {
		_, err := newStep(registered, nil).send(t.Context(), false)
		require.NoError(t, err)
		live, err := registered.job.Fetch(t.Context())
		require.NoError(t, err)
		for i, want := range variants {
			different, err := newStep(want, live).differences(t.Context())
			require.NoError(t, err)
			require.Equal(t, i == stored, len(different) == 0, "variant %d against %d: %v", i, stored, different)
		}
	}
}
