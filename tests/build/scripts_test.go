// Package build tests the shell scripts behind the make targets.
package build

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/internal/worktree"
)

// scratch makes a repository that has the scripts, and returns a function that runs bash in it.
// The result is what bash printed, then "ok" or "failed".
func scratch(t *testing.T) func(script string) string {
	t.Parallel()
	p, err := project.Load()
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, worktree.Mirror(p.Root, dir, []string{
		".gitignore", "tools/versions.sh",
		"scripts/check-committed.sh", "scripts/demo-tools.sh", "scripts/tool.sh", "scripts/upgrade-pull-request.sh", "scripts/when-changed.sh",
	}))
	shell := command.In(dir).With(worktree.Identity("Test", "test@example.com")...).
		With("GIT_CONFIG_GLOBAL="+os.DevNull, "TOOLS_CACHE=.cache/tools", "NOMAD_BIN=")
	require.NoError(t, shell.Run(t.Context(), "bash", "-ec", "git init; echo 1 | tee source >generated; git add .; git commit -m Start"))
	return func(script string) string {
		output, _ := shell.Output(t.Context(), "bash", "-c", "{ "+script+"\n} 2>&1 && echo ok || echo failed")
		return strings.Join(strings.Fields(output), " ")
	}
}

func TestAStaleCommitIsCaughtAfterABuildHasRegeneratedIt(t *testing.T) {
	run := scratch(t)
	const check = "scripts/check-committed.sh generated"
	require.Equal(t, "ok", run(check))
	require.Equal(t, "ok", run("echo 2 | tee source >generated; "+check), "work in progress")
	require.Regexp(t, "stale in git.* generated failed$", run("git commit -qm Forget source; "+check))
	require.Equal(t, "ok", run("git commit -qam Remember; "+check))
}

func TestAGeneratorRunsOnlyWhenContentChanged(t *testing.T) {
	run := scratch(t)
	const generate = "scripts/when-changed.sh generated source -- cp source generated"
	const ran = "cp source generated ok"
	require.Equal(t, ran, run(generate))
	require.Equal(t, "ok", run("touch source; "+generate))
	require.Equal(t, ran, run("echo 2 >source; "+generate))
	require.Equal(t, ran, run("git checkout -q generated; "+generate))
	const broken = "scripts/when-changed.sh generated source -- false"
	require.Equal(t, "false failed", run("echo 3 >source; "+broken))
	require.Equal(t, "false failed", run(broken))
}

func TestNomadBinReplacesThePinnedNomad(t *testing.T) {
	run := scratch(t)
	require.Equal(t, "mine ok", run(`printf '#!/bin/sh\necho mine\n' >own; chmod +x own; NOMAD_BIN=./own scripts/tool.sh nomad && bin/nomad`))
	require.Equal(t, "mine ok", run("NOMAD_BIN=bin/nomad scripts/tool.sh nomad && bin/nomad"), "a link to itself")
	require.Equal(t, "NOMAD_BIN is ./source, which is not an executable. failed", run("NOMAD_BIN=./source scripts/tool.sh nomad"))
}

// The tools are stand-ins that print a version, and tool.sh is one that only says what it would get.
func TestTheDemoGetsOnlyTheToolsThatPathLacks(t *testing.T) {
	run := scratch(t)
	run(`printf '#!/bin/sh\necho get $1\n' >scripts/tool.sh; mkdir own sys
		for tool in bash dirname grep ln mkdir realpath sed sort; do ln -s "$(command -v $tool)" sys; done`)
	install := func(name, version string) {
		run(`printf '#!/bin/sh\necho ` + version + `\n' >own/` + name + `; chmod +x own/` + name)
	}
	const choose = "PATH=$PWD/own:$PWD/sys scripts/demo-tools.sh"
	require.Regexp(t, "^No nomad is on PATH.* get nomad No pulumi is on PATH.* get pulumi get pulumi-language-yaml ok$", run(choose))

	install("nomad", "Nomad v1.8.10")
	install("pulumi", "v4.0.0")
	require.Regexp(t, "nomad is 1.8.10, and the demo needs 1.9.7 .* get nomad .*pulumi is 4.0.0, .* get pulumi get", run(choose))

	install("nomad", "Nomad v1.10.0+ent")
	install("pulumi", "v3.240.1")
	require.Regexp(t, `^Using nomad 1.10.0 at \S+ Using pulumi 3.240.1 at \S+ That Pulumi has no YAML host.* get pulumi-language-yaml ok$`, run(choose))

	install("pulumi-language-yaml", "host")
	require.NotContains(t, run(choose), "get ")
	require.Equal(t, "Nomad v1.10.0+ent v3.240.1 host ok", run("cd bin/demo-tools; ./nomad; ./pulumi; ./pulumi-language-yaml"))
}

// gh is a stand-in here, which prints its arguments and lists the pull request in OPEN.
func TestAnUpgradeBecomesOnePullRequest(t *testing.T) {
	run := scratch(t)
	run(`mkdir .cache; git init --bare .cache/remote; git remote add origin .cache/remote; echo '## Versions' >.cache/upgrade-summary.md`)
	const open = `gh() { if [[ $2 == list ]]; then echo "$OPEN"; else echo gh "$@"; fi; }; export -f gh; scripts/upgrade-pull-request.sh`
	require.Contains(t, run("export OPEN=; "+open), "no pull request to open")
	require.Regexp(t, "gh pr create .*upgrade-summary.md ok$", run("echo 2 >source; export OPEN=; "+open))
	require.Regexp(t, "gh pr edit .*upgrade-summary.md ok$", run("echo 3 >source; export OPEN=7; "+open))
	require.Regexp(t, `## Versions .*\+3 ok$`, run("git -C .cache/remote show automated-upgrade"))
}

func TestAFirstRunBuildsNoGenerator(t *testing.T) {
	p, err := project.Load()
	require.NoError(t, err)
	plan := func(targets ...string) string {
		commands, err := command.In(p.Root).With("MAKEFLAGS=").Output(t.Context(), "make", append([]string{"--dry-run"}, targets...)...)
		require.NoError(t, err)
		return commands
	}
	require.NotContains(t, plan("provider", "install_plugin", "demo"), "tfgen")
	require.Contains(t, plan("test"), "pulumi-tfgen-nomad check")

	linked, err := command.In(p.Root).Output(t.Context(), "go", "list", "-deps",
		"./provider/cmd/pulumi-resource-nomad", "./scripts/demo", "./scripts/version")
	require.NoError(t, err)
	require.NotRegexp(t, `(?m)/(tfgen|internal/gen|codegen/(python|nodejs|dotnet|java))$`, linked)
}
