package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/release"
)

func (b build) sdks(ctx context.Context) error {
	fmt.Println("Generating the SDKs as version", b.Version)
	sources := filepath.Join(b.scratch, "sources")
	if err := b.generate(ctx, "sdks", filepath.Join(sources, "sdk")); err != nil {
		return err
	}
	// Before the packagers leave their own files among the sources.
	if err := release.Pack(sources, b.SDKSources()); err != nil {
		return err
	}
	packagers := map[string]func(context.Context, command.Runner) error{"python": b.python, "nodejs": b.nodejs, "go": compileGo}
	for _, language := range b.Project.Languages {
		if pack := packagers[language]; pack != nil {
			fmt.Printf("Building the %s SDK\n", language)
			if err := pack(ctx, command.In(filepath.Join(sources, "sdk", language))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b build) python(ctx context.Context, sdk command.Runner) error {
	err := sdk.With(fmt.Sprint("SOURCE_DATE_EPOCH=", release.Epoch.Unix())).
		Run(ctx, b.Project.Path("bin/venv/bin/python"), "-m", "build", "--no-isolation", "--outdir", b.Dir)
	if err != nil {
		return err
	}
	// setuptools leaves the clock and the owner in an sdist, whatever SOURCE_DATE_EPOCH says.
	unpacked := filepath.Join(b.scratch, "sdist")
	if err := errors.Join(built(b.Wheel()), os.Mkdir(unpacked, 0o755), release.Unpack(b.Sdist(), unpacked)); err != nil {
		return err
	}
	return release.Pack(unpacked, b.Sdist())
}

func (b build) nodejs(ctx context.Context, sdk command.Runner) error {
	if err := os.Symlink(b.Project.Path("bin/node_modules"), filepath.Join(sdk.Dir, "node_modules")); err != nil {
		return err
	}
	// The package's own script compiles it, even where the user's npm is set to run none.
	if err := sdk.Run(ctx, "npm", "pack", "--ignore-scripts=false", "--pack-destination", b.Dir); err != nil {
		return err
	}
	return built(b.NPMTarball())
}

// compileGo only checks, as Go takes a module as source. A tag that does not compile is for ever.
func compileGo(ctx context.Context, sdk command.Runner) error {
	return sdk.With("GOWORK=off").Run(ctx, "go", "build", "./...")
}

func built(path string) error {
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("the package was built under another name or version than %s", filepath.Base(path))
	}
	return nil
}
