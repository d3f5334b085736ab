package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/release"
	"github.com/puluminomad/pulumi-nomad/internal/worktree"
)

type platform struct{ os, arch string }

func (p platform) String() string { return p.os + "-" + p.arch }

var allPlatforms = []platform{
	{"linux", "amd64"}, {"linux", "arm64"},
	{"darwin", "amd64"}, {"darwin", "arm64"},
	{"windows", "amd64"}, {"windows", "arm64"},
}

func parsePlatforms(list string) ([]platform, error) {
	names := strings.Fields(strings.ReplaceAll(list, ",", " "))
	if len(names) == 0 {
		return allPlatforms, nil
	}
	var platforms []platform
	for _, name := range names {
		goos, goarch, _ := strings.Cut(strings.ReplaceAll(name, "/", "-"), "-")
		switch p := (platform{goos, goarch}); {
		case name == "host":
			platforms = append(platforms, platform{runtime.GOOS, runtime.GOARCH})
		case slices.Contains(allPlatforms, p):
			platforms = append(platforms, p)
		case name != "none":
			return nil, fmt.Errorf("PLATFORMS has %q, which is not host, none or one of %v", name, allPlatforms)
		}
	}
	return platforms, nil
}

func (b build) plugins(ctx context.Context, platforms []platform) error {
	if len(platforms) == 0 {
		return nil
	}
	// The schema holds the download URL, so the plugin embeds this build's and not the checkout's.
	if err := b.generate(ctx, "schema", b.scratch); err != nil {
		return err
	}
	source := b.Project.Path("provider/cmd", b.Project.PluginBinary())
	replacements, err := json.Marshal(map[string]map[string]string{
		"Replace": {filepath.Join(source, "schema.json"): filepath.Join(b.scratch, "schema.json")},
	})
	overlay := filepath.Join(b.scratch, "overlay.json")
	if err := errors.Join(err, os.WriteFile(overlay, replacements, 0o644)); err != nil {
		return err
	}
	for _, p := range platforms {
		fmt.Printf("Building the plugin for %s (several minutes the first time)\n", p)
		if err := b.plugin(ctx, p, source, overlay); err != nil {
			return err
		}
	}
	return nil
}

func (b build) plugin(ctx context.Context, p platform, source, overlay string) error {
	dir := filepath.Join(b.scratch, p.String())
	executable := filepath.Join(dir, b.Project.PluginBinary())
	if p.os == "windows" {
		executable += ".exe"
	}
	ldflags := fmt.Sprintf("-s -w -X %s/provider/version.Version=%s", b.Project.Module(), b.Version)
	err := command.In(b.Project.Root).With("GOOS="+p.os, "GOARCH="+p.arch, "CGO_ENABLED=0").
		Show(ctx, "go", "build", "-buildvcs=false", "-overlay", overlay, "-ldflags", ldflags, "-o", executable, source)
	if err != nil {
		return err
	}
	if err := worktree.Mirror(b.Project.Root, dir, []string{"LICENSE"}); err != nil {
		return err
	}
	return release.Pack(dir, b.Plugin(p.os, p.arch))
}
