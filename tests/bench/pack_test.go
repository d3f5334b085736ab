package bench_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/provider/pack"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// BenchmarkPack calls getPack on a plugin that has just started, and once more. The first call also
// starts the process that renders. With SHARED set it takes the largest of the public packs there.
func BenchmarkPack(b *testing.B) {
	s := harness.NewStack(b)
	s.Program("")
	arguments := madeUpPack(s)
	if shared := os.Getenv("SHARED"); shared != "" {
		arguments = largestPublicPack(b, shared)
	}
	b.Log(arguments["path"])
	args, err := structpb.NewStruct(arguments)
	require.NoError(b, err)

	var previews, firsts, seconds []time.Duration
	for range 11 {
		previews = append(previews, timed(func() { s.Preview() }))
		plugin, stop := startPlugin(b)
		render := func() {
			resp, err := plugin.Invoke(b.Context(), &rpc.InvokeRequest{Tok: pack.FunctionToken, Args: args})
			require.NoError(b, err)
			require.NotEmpty(b, resp.GetReturn().AsMap()["jobs"])
		}
		firsts, seconds = append(firsts, timed(render)), append(seconds, timed(render))
		stop()
	}
	middle := func(times []time.Duration) float64 { slices.Sort(times); return times[len(times)/2].Seconds() * 1000 }
	preview, first, second := middle(previews), middle(firsts), middle(seconds)
	report(b, map[string]float64{
		"empty-preview-ms": preview, "first-ms": first, "later-ms": second, "first/preview": first / preview, "later/preview": second / preview,
	})
}

// madeUpPack is about as large as the largest public pack.
func madeUpPack(s *harness.Stack) object {
	var variables strings.Builder
	for job := range 6 {
		var meta strings.Builder
		for i := range 10 {
			name := fmt.Sprintf("v%d_%d", job, i)
			fmt.Fprintf(&variables, "variable %q {\n  description = \"One of many\"\n  type = list(string)\n  default = [\"a\", \"b\"]\n}\n", name)
			fmt.Fprintf(&meta, "%s = [[ var %[1]q . | toJson | quote ]]\n", name)
		}
		s.WriteFile("large/templates/"+jobID(job)+".nomad.tpl", service(jobID(job), strings.Repeat("meta {\n"+meta.String()+"}\n", 2)))
	}
	s.WriteFile("large/variables.hcl", variables.String())
	return object{"path": filepath.Dir(s.WriteFile("large/metadata.hcl", "app { url = \"\" }\npack {\nname = \"large\"\nversion = \"1\"\n}\n"))}
}

// largestPublicPack returns the arguments of the render that gives the most text.
func largestPublicPack(b *testing.B, shared string) (arguments object) {
	if root, err := project.Root(); err == nil && !filepath.IsAbs(shared) {
		shared = filepath.Join(root, shared)
	}
	files, err := filepath.Glob(filepath.Join(shared, "packs", "*", "expected.json"))
	require.NoError(b, err)
	require.NotEmpty(b, files, "SHARED must be the folder that holds packs/")
	largest := 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(b, err)
		var renders []struct {
			VarFiles []string
			Jobs     json.RawMessage
		}
		require.NoError(b, json.Unmarshal(text, &renders))
		for _, render := range renders {
			if len(render.Jobs) <= largest {
				continue
			}
			varFiles := []any{}
			for _, name := range render.VarFiles {
				varFiles = append(varFiles, filepath.Join(filepath.Dir(file), name))
			}
			largest, arguments = len(render.Jobs), object{"path": filepath.Dir(file), "varFiles": varFiles}
		}
	}
	return arguments
}

// startPlugin starts the plugin as the CLI does, with an engine that takes no messages.
func startPlugin(b *testing.B) (_ rpc.ResourceProviderClient, stop func()) {
	stopEngine := make(chan bool)
	engine, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Cancel: stopEngine})
	require.NoError(b, err)
	program, err := sandbox.Bin(pluginName)
	require.NoError(b, err)
	cmd := exec.CommandContext(b.Context(), program, fmt.Sprint("127.0.0.1:", engine.Port))
	cmd.Env = sandbox.Environ()
	output, err := cmd.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, cmd.Start())
	port, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(b, err)
	connection, err := grpc.NewClient("127.0.0.1:"+strings.TrimSpace(port), grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(b, err)
	plugin := rpc.NewResourceProviderClient(connection)
	_, err = plugin.GetPluginInfo(b.Context(), nil)
	require.NoError(b, err)
	return plugin, func() {
		_, _, _ = connection.Close(), cmd.Process.Kill(), cmd.Wait()
		close(stopEngine)
	}
}
