//go:build release

package release

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/release"
	"github.com/puluminomad/pulumi-nomad/internal/worktree"
)

// publisher is a home whose settings name the local servers.
type publisher struct {
	*home
	*servers
	maker command.Runner
	final release.Release
}

func newPublisher(t *testing.T, h *home) *publisher {
	p := &publisher{home: h, servers: startServers(t)}
	p.maker = h.shell.With(p.settings(t)...)
	p.final = release.Release{Project: h.Project, Version: h.version(t, "0.0"), Dir: h.Path("dist")}
	return p
}

func (p *publisher) build(t *testing.T, r release.Release, platforms string) {
	bash(t, p.maker, fmt.Sprintf("make dist VERSION=%s PLATFORMS=%s", r.Version, platforms))
}

// refuse requires that `make publish` fails, with each of the reasons and no credential.
func (p *publisher) refuse(t *testing.T, variables string, reasons ...string) {
	t.Helper()
	output := bash(t, p.maker, "! make publish "+variables+" 2>&1")
	for _, reason := range reasons {
		require.Contains(t, output, reason)
	}
	require.NotContains(t, output, password)
	require.NotContains(t, output, p.npmToken)
}

func (p *publisher) requireNothingSent(t *testing.T) {
	t.Helper()
	require.Empty(t, p.packages(t))
	require.Empty(t, p.run(t, "git ls-remote --tags origin"))
}

// packagesOf gives the names under which the registries store a release.
func packagesOf(r release.Release) []string {
	return []string{filepath.Base(r.Wheel()), filepath.Base(r.Sdist()), fmt.Sprintf("%s-%s.tgz", path.Base(r.Project.NPMName()), r.Version)}
}

func (p *publisher) dist(t *testing.T) {
	p.refuse(t, "", "make dist VERSION=")
	p.build(t, p.final, "host")
	require.Empty(t, p.run(t, "git status --porcelain"))
	p.run(t, "cd dist && shasum -a 256 --check *_checksums.txt")

	version, unpacked := p.final.Version.String(), command.In(t.TempDir())
	plugin := fmt.Sprintf("pulumi-resource-nomad-v%s-%s-%s.tar.gz", version, runtime.GOOS, runtime.GOARCH)
	bash(t, unpacked, fmt.Sprintf("for archive in %s %s %s %s; do tar xzf $archive; done; python3 -m zipfile -e %s wheel",
		p.Path("dist", plugin), p.final.Sdist(), p.final.NPMTarball(), p.final.SDKSources(), p.final.Wheel()))
	require.Equal(t, version, bash(t, unpacked, "./pulumi-resource-nomad -version"))
	require.Empty(t, bash(t, unpacked, "grep -rlF -e '.0+dev' -e a0+dev -e '"+p.PluginDownloadURL()+"' . || true"))
	for _, file := range []string{"wheel/pulumi_nomad/pulumi-plugin.json", "package/package.json", "sdk/go/nomad/pulumi-plugin.json"} {
		text := readFile(t, filepath.Join(unpacked.Dir, file))
		require.Contains(t, text, fmt.Sprintf(`"version": %q`, version))
		require.Contains(t, text, fmt.Sprintf(`"server": %q`, p.plugins))
	}
	require.FileExists(t, filepath.Join(unpacked.Dir, "wheel/pulumi_nomad/py.typed"))
	bash(t, unpacked, "cp "+p.Path("dist", plugin)+" "+p.pluginDir)
}

func (p *publisher) refusals(t *testing.T) {
	p.refuse(t, "TWINE_PASSWORD=wrong NODE_AUTH_TOKEN=wrong", "check TWINE_USERNAME and TWINE_PASSWORD", "set NODE_AUTH_TOKEN")
	p.refuse(t, "GIT_REMOTE="+filepath.Join(t.TempDir(), "absent"), "check GIT_REMOTE")
	p.refuse(t, "VERSION="+p.version(t, "0.1").String(), "another version, commit or settings")
	p.refuse(t, "NPM_NAME=other", "another version, commit or settings")
	for file, reason := range map[string]string{p.Path("LICENSE"): "not committed", p.final.Sdist(): "dist/ is damaged"} {
		intact := readFile(t, file)
		writeFile(t, file, intact+"\n")
		p.refuse(t, "", reason)
		writeFile(t, file, intact)
	}
	p.requireNothingSent(t)
}

func (p *publisher) dryRun(t *testing.T) {
	require.Equal(t, 4, strings.Count(bash(t, p.maker, "make publish DRY_RUN=1"), "Would send: "))
	p.requireNothingSent(t)
}

func (p *publisher) resume(t *testing.T) {
	// As if an earlier run had got as far as the wheel. This one gets as far as the tag.
	p.run(t, "cp "+p.final.Wheel()+" "+p.pypiDir)
	hook := filepath.Join(p.remote, "hooks/pre-receive")
	require.NoError(t, os.WriteFile(hook, []byte("#!/bin/sh\necho out of order; exit 1\n"), 0o700))
	p.refuse(t, "", "Already there: "+filepath.Base(p.final.Wheel()), "out of order", "again to send the rest")
	require.ElementsMatch(t, packagesOf(p.final), p.packages(t))
	require.NoError(t, os.Remove(hook))

	// A workflow that is run again also builds again.
	checksums := readFile(t, p.final.Checksums())
	p.build(t, p.final, "host")
	require.Equal(t, checksums, readFile(t, p.final.Checksums()))
	output := bash(t, p.maker, "make publish")
	require.Equal(t, 3, strings.Count(output, "Already there: "), output)
	require.Contains(t, output, "Sending: the tag "+p.final.Version.SDKTag())
	require.Equal(t, 4, strings.Count(bash(t, p.maker, "make publish"), "Already there: "))
	require.Equal(t, p.run(t, "git rev-parse HEAD"), p.run(t, "git -C "+p.remote+" rev-parse "+p.final.Version.SDKTag()+"^"))
}

func (p *publisher) preRelease(t *testing.T) {
	candidate := p.final
	candidate.Version = p.version(t, "1.0-rc.1")
	p.build(t, candidate, "none")
	p.publishByTrust(t)
	require.Contains(t, filepath.Base(candidate.Wheel()), ".1.0rc1-")
	require.ElementsMatch(t, append(packagesOf(p.final), packagesOf(candidate)...), p.packages(t))
	require.JSONEq(t, fmt.Sprintf(`{"latest": %q, "next": %q}`, p.final.Version, candidate.Version),
		bash(t, p.maker, "npm view --json --registry "+p.npm+" "+p.NPMName()+" dist-tags"))
	require.Contains(t, p.run(t, "git ls-remote --tags origin"), ".1.0-rc.1")
}

func (p *publisher) conflict(t *testing.T) {
	writeFile(t, p.Path("LICENSE"), readFile(t, p.Path("LICENSE"))+"\n")
	require.NoError(t, worktree.Commit(t.Context(), p.Root, "Change a file that every package holds"))
	p.build(t, p.final, "none")
	const taken = " is already published with other content"
	p.refuse(t, "", ".whl"+taken, ".tgz"+taken, p.final.Version.Tag()+taken)
}
