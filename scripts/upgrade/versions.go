package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"golang.org/x/mod/semver"

	"github.com/puluminomad/pulumi-nomad/internal/command"
)

const (
	nomadAPIModule  = "github.com/hashicorp/nomad/api"
	bridgeModule    = "github.com/pulumi/pulumi-terraform-bridge/v3"
	pluginSDKModule = "github.com/hashicorp/terraform-plugin-sdk/v2"
	pulumiPkgModule = "github.com/pulumi/pulumi/pkg/v3"
	pulumiSDKModule = "github.com/pulumi/pulumi/sdk/v3"
	cliFolder       = "tools/pulumi"
)

// wanted holds a version or "latest" for each part that is to move. With none, all move to latest.
type wanted struct{ nomadAPI, bridge, pulumi string }

var reported = []struct{ name, folder, module string }{
	{"nomad/api", ".", nomadAPIModule},
	{"Terraform bridge", ".", bridgeModule},
	{"Terraform plugin SDK (Pulumi's fork)", ".", pluginSDKModule},
	{"Pulumi libraries", ".", pulumiPkgModule},
	{"Pulumi YAML host", ".", "github.com/pulumi/pulumi-yaml"},
	{"Pulumi CLI", cliFolder, pulumiPkgModule},
}

func moveVersions(ctx context.Context, copy command.Runner, w wanted, s *summary) error {
	if w == (wanted{}) {
		w = wanted{latest, latest, latest}
	}
	in := func(folder string) goModule {
		return goModule{command.Runner{Dir: filepath.Join(copy.Dir, folder), Env: copy.Env}}
	}
	for _, part := range reported {
		version, err := in(part.folder).version(part.module)
		if err != nil {
			return err
		}
		s.versions = append(s.versions, versionChange{part.name, version, version})
	}
	err := moveAll(ctx, in("."), in(cliFolder), w, s)
	for i, part := range reported {
		version, readErr := in(part.folder).version(part.module)
		s.versions[i].to, err = version, errors.Join(err, readErr)
	}
	return err
}

func moveAll(ctx context.Context, root, cli goModule, w wanted, s *summary) error {
	err := root.move(ctx, nomadAPIModule, w.nomadAPI, s, func(d download) error {
		return root.get(ctx, d.Version, nomadAPIModule)
	})
	if err != nil {
		return err
	}
	if err := root.move(ctx, bridgeModule, w.bridge, s, func(d download) error { return useBridge(ctx, root, d) }); err != nil {
		return err
	}
	if err := movePulumi(ctx, root, w.pulumi, s); err != nil {
		return err
	}
	return moveCLI(ctx, root, cli, w.pulumi, s)
}

// useBridge repeats the bridge's own replacement of the plugin SDK, without which it does not compile.
func useBridge(ctx context.Context, root goModule, bridge download) error {
	file, err := parseModFile(bridge.GoMod)
	if err != nil {
		return err
	}
	edit := "-dropreplace=" + pluginSDKModule
	if fork := inUse(file, pluginSDKModule); fork.Path != "" && fork.Path != pluginSDKModule {
		edit = "-replace=" + pluginSDKModule + "=" + fork.String()
	}
	if err := root.Run(ctx, "go", "mod", "edit", edit); err != nil {
		return err
	}
	return root.get(ctx, bridge.Version, bridgeModule)
}

// movePulumi goes past the Pulumi that the bridge brings. The bridge often does not compile with a
// later one, and trying takes minutes, so "latest" gives up after the first that does not.
func movePulumi(ctx context.Context, root goModule, query string, s *summary) error {
	bridge, err := root.version(bridgeModule)
	if err != nil {
		return err
	}
	return root.move(ctx, pulumiPkgModule, query, s, func(d download) error {
		var fetched bool
		err := root.transaction(func() error {
			if err := root.get(ctx, d.Version, pulumiPkgModule, pulumiSDKModule); err != nil {
				return err
			}
			fetched = true
			if now, err := root.version(bridgeModule); err != nil || now != bridge {
				return errors.Join(err, fmt.Errorf("the bridge %s needs a later Pulumi than %s: name an earlier bridge too", bridge, d.Version))
			}
			return root.Run(ctx, "go", "build", "./...", "tool")
		})
		if err != nil && fetched && query == latest && ctx.Err() == nil {
			s.passOver(pulumiPkgModule, d.Version, err)
			return nil
		}
		return err
	})
}

// moveCLI never moves the CLI back, as it runs plugins built with any earlier libraries.
func moveCLI(ctx context.Context, root, cli goModule, query string, s *summary) error {
	if query != latest {
		libraries, librariesErr := root.version(pulumiPkgModule)
		current, currentErr := cli.version(pulumiPkgModule)
		if err := errors.Join(librariesErr, currentErr); err != nil || semver.Compare(libraries, current) <= 0 {
			return err
		}
		query = libraries
	}
	return cli.move(ctx, pulumiPkgModule, query, s, func(d download) error {
		return cli.get(ctx, d.Version, pulumiPkgModule)
	})
}
