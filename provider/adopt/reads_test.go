package adopt

import (
	"math"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"
)

func TestWhatAJobReadsOutsideNomadIsListed(t *testing.T) {
	task := &api.Task{
		Secrets: []*api.Secret{{Provider: "vault", Path: "kv/block"}, {Provider: "nomad", Path: "nomad/jobs"}},
		Templates: []*api.Template{
			{EmbeddedTmpl: new(`{{ keyOrDefault "a" "fallback" }}{{ "a" | key }}{{ range tree "b" }}{{ key .Path }}{{ end }}`)},
			{EmbeddedTmpl: new(`[[ secret "pki/issue" "ttl=1h" ]][[ service "db" ]][[ nomadVar "c" ]]{{ key "text" }}`),
				LeftDelim: new("[["), RightDelim: new("]]")},
			{EmbeddedTmpl: new(`{{ secrets "kv/\x1b" }}`)},
			{SourcePath: new("local/in"), DestPath: new("local/out")},
		},
	}
	web := objectOf(jobKind, "shop", "web", nil)
	web.reads = outsideReads(&api.Job{TaskGroups: []*api.TaskGroup{{Tasks: []*api.Task{task}}}})
	require.Equal(t, []string{
		"Consul key a: web@shop",
		"Consul key {{ .Path }}: web@shop",
		"Consul keys under b: web@shop",
		"Unknown, as it is a file or does not parse: the template for local/out: web@shop",
		"Vault path kv/block: web@shop",
		"Vault path pki/issue: web@shop",
		`Vault paths under "kv/\x1b": web@shop`,
	}, readLines([]*object{web}, math.MaxInt))
}
