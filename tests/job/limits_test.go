package job_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestJobsOverALimitAreRefusedAndThePluginGoesOn(t *testing.T) {
	p := start(t)
	const mebibyte = 1 << 20
	p.WriteFile("long.hcl", spec{id: "long", top: "#" + strings.Repeat(" ", 2*mebibyte)}.hcl())
	p.WriteFile("large", strings.Repeat("a", 16*mebibyte))
	require.NoError(t, exec.CommandContext(t.Context(), "mkfifo", filepath.Join(p.Dir, "pipe")).Run())

	p.job("long", object{"fn::readFile": "long.hcl"})
	reasons := map[string]string{"long": "over the limit of 2 MiB"}
	for id, c := range map[string]struct{ expression, reason string }{
		"large":   {`file("large")`, "over the limit of 16 MiB"},
		"pipe":    {`file("pipe")`, "is not a regular file"},
		"deep":    {strings.Repeat("[", 1000), "Nested more than 100 levels"},
		"growing": {`file(indent(1e13, "a\nb"))`, "needs more than 512 MiB of memory"},
	} {
		p.job(id, spec{id: id, task: "env {\nA = " + c.expression + "\n}"}, object{"hcl2": object{"allowFs": true}})
		reasons[id] = c.reason
	}
	p.job("good", spec{id: "good", job: never})

	up := p.upAll()
	for name, reason := range reasons {
		up.RequireError(t, name, reason)
	}
	require.Equal(t, []string{"good"}, p.ids())
}
