package main

import (
	"context"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/internal/release"
)

type npm struct {
	runner   command.Runner
	registry string
	flags    []string
}

func planNPM(ctx context.Context, r release.Release) ([]delivery, error) {
	client, err := findNPM(ctx, r)
	if err != nil {
		return nil, err
	}
	tarball, err := os.ReadFile(r.NPMTarball())
	if err != nil {
		return nil, err
	}
	sum := sha512.Sum512(tarball)
	name := r.Project.NPMName()
	d := delivery{what: filepath.Base(r.NPMTarball()) + " to " + client.registry}

	switch theirs, err := client.view(ctx, name+"@"+r.Version.String(), "dist.integrity"); {
	case err != nil:
		return nil, err
	case theirs == "sha512-"+base64.StdEncoding.EncodeToString(sum[:]):
		return []delivery{d}, nil
	case theirs != "":
		return nil, alreadyTaken(filepath.Base(r.NPMTarball()))
	}
	latest, err := client.view(ctx, name+"@latest", "version")
	if err != nil {
		return nil, err
	}
	tag := distTag(r.Version, latest)
	publish := []string{"publish", r.NPMTarball(), "--access", "public", "--tag", tag}
	if err := client.checkAccess(ctx, publish); err != nil {
		return nil, err
	}
	if _, err := client.run(ctx, append(publish, "--dry-run")...); err != nil {
		return nil, err
	}
	d.what += " as " + tag
	d.send = func(ctx context.Context) error {
		_, err := client.run(ctx, publish...)
		return err
	}
	return []delivery{d}, nil
}

func (n npm) checkAccess(ctx context.Context, publish []string) error {
	if os.Getenv("NODE_AUTH_TOKEN") == "" && hasWorkflowIdentity() {
		return n.checkTrusted(ctx, publish)
	}
	if _, err := n.run(ctx, "whoami"); err != nil {
		return fmt.Errorf("not logged in to %s: set NODE_AUTH_TOKEN, run `npm login`, "+
			"or publish from a workflow with `id-token: write` and no token", n.registry)
	}
	return nil
}

// distTag keeps a plain `npm install` on the highest final release.
func distTag(version project.Version, latest string) string {
	switch {
	case version.Stage() != "":
		return "next"
	case semver.Prerelease("v"+latest) == "" && semver.Compare(version.Tag(), "v"+latest) < 0:
		return "previous"
	}
	return "latest"
}

func findNPM(ctx context.Context, r release.Release) (npm, error) {
	client := npm{runner: command.In(r.Dir), registry: r.Project.Setting(project.NPMRegistrySetting, "")}
	// A registry that the user's .npmrc gives the scope wins over --registry.
	keys := []string{"registry"}
	if scope, _, scoped := strings.Cut(r.Project.NPMName(), "/"); scoped {
		keys = []string{scope + ":registry", "registry"}
	}
	for _, key := range keys {
		if client.registry == "" {
			configured, err := client.run(ctx, "config", "get", key)
			if err != nil {
				return client, err
			}
			client.registry = strings.TrimPrefix(configured, "undefined")
		}
	}
	client.registry = strings.TrimSuffix(client.registry, "/") + "/"
	client.flags = []string{"--fetch-retries=1", "--fetch-retry-mintimeout=1000", "--prefer-online"}
	for _, key := range keys {
		client.flags = append(client.flags, "--"+key+"="+client.registry)
	}
	if token := os.Getenv("NODE_AUTH_TOKEN"); token != "" {
		_, location, _ := strings.Cut(client.registry, ":")
		client.runner = client.runner.With("npm_config_" + location + ":_authToken=" + token)
	}
	return client, nil
}

func (n npm) run(ctx context.Context, args ...string) (string, error) {
	return n.runner.Output(ctx, "npm", n.withFlags(args)...)
}

func (n npm) withFlags(args []string, more ...string) []string {
	return slices.Concat(args, more, n.flags)
}

// view returns a field of a published package, or "" if the registry has no such package.
func (n npm) view(ctx context.Context, spec, field string) (string, error) {
	output, err := n.run(ctx, "view", spec, field, "--json")
	if err != nil {
		var failure struct {
			Error struct{ Code, Summary string }
		}
		if json.Unmarshal([]byte(output), &failure) != nil {
			return "", err
		}
		if failure.Error.Code == "E404" {
			return "", nil
		}
		return "", fmt.Errorf("cannot read %s, so check %s and the credentials: %s",
			n.registry, project.NPMRegistrySetting, failure.Error.Summary)
	}
	return strings.Trim(output, "[]\" \n"), nil
}
