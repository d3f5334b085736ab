// Command dist builds a release: the plugin for each platform, the SDKs' packages and checksums.
// It changes no file of the checkout, and replaces its folder only once everything is built.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/internal/release"
)

// build is a release in the making. Its scratch folder holds sdk/ and schema.json, generated with
// the release's version and names.
type build struct {
	release.Release
	scratch string
}

func main() {
	version := flag.String("version", "", "the version to stamp (default: the development version)")
	platforms := flag.String("platforms", "", "the plugin's platforms, such as linux-amd64, or host, or none (default: all)")
	out := flag.String("out", "dist", "the folder to replace, within the repository")
	flag.Parse()
	command.Main(func(ctx context.Context) error {
		p, err := project.Load()
		if err != nil {
			return err
		}
		v, err := p.ParseVersion(cmp.Or(*version, p.DevVersion().String()))
		if err != nil {
			return err
		}
		targets, err := parsePlatforms(*platforms)
		if err != nil {
			return err
		}
		return dist(ctx, release.Release{Project: p, Version: v, Dir: p.Path(*out)}, targets)
	})
}

func dist(ctx context.Context, final release.Release, platforms []platform) (err error) {
	// Within the repository, so that the result can be renamed into place.
	scratch := final.Project.Path(".cache/dist")
	b := build{Release: final, scratch: scratch}
	b.Dir = filepath.Join(scratch, "out")
	if err := errors.Join(os.RemoveAll(scratch), os.MkdirAll(b.Dir, 0o755)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	manifest := b.Describe(ctx)
	if err := b.sdks(ctx); err != nil {
		return err
	}
	if err := b.plugins(ctx, platforms); err != nil {
		return err
	}
	if err := b.Seal(manifest); err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(final.Dir), os.MkdirAll(filepath.Dir(final.Dir), 0o755), os.Rename(b.Dir, final.Dir)); err != nil {
		return err
	}
	fmt.Printf("Version %s is in %s\n", final.Version, final.Dir)
	return nil
}

func (b build) generate(ctx context.Context, what, out string) error {
	return command.In(b.Project.Root).Show(ctx, b.Project.Path("bin/pulumi-tfgen-"+b.Project.Provider),
		what, "-version", b.Version.String(), "-out", out)
}
