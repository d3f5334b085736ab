package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/puluminomad/pulumi-nomad/internal/command"
)

const (
	latest = "latest"
	// candidateLimit bounds the search for a release that can be downloaded.
	candidateLimit = 10
)

// goModule is a folder with a go.mod.
type goModule struct{ command.Runner }

func parseModFile(path string) (*modfile.File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return modfile.Parse(path, text, nil)
}

// inUse returns the module that a go.mod builds with for a path, after any replacement.
func inUse(file *modfile.File, path string) module.Version {
	for _, replace := range file.Replace {
		if replace.Old.Path == path {
			return replace.New
		}
	}
	for _, require := range file.Require {
		if require.Mod.Path == path {
			return require.Mod
		}
	}
	return module.Version{}
}

func (m goModule) version(path string) (string, error) {
	file, err := parseModFile(filepath.Join(m.Dir, "go.mod"))
	if err != nil {
		return "", err
	}
	return inUse(file, path).Version, nil
}

type download struct{ Version, GoMod, Error string }

// download fetches a module whole, as a proxy may list a version that it cannot serve.
func (m goModule) download(ctx context.Context, path, query string) (download, error) {
	var d download
	output, err := m.Output(ctx, "go", "mod", "download", "-json", path+"@"+query)
	if json.Unmarshal([]byte(output), &d) == nil && d.Error != "" {
		return d, fmt.Errorf("%s@%s cannot be had: %s", path, query, d.Error)
	}
	return d, err
}

// candidates lists the releases above the one in use, newest first. For a module with no
// releases, that is its newest commit.
func (m goModule) candidates(ctx context.Context, path string) ([]string, error) {
	current, err := m.version(path)
	if err != nil {
		return nil, err
	}
	listing, err := m.Output(ctx, "go", "list", "-m", "-mod=mod", "-versions", "-f", "{{range .Versions}}{{.}} {{end}}", path)
	if err != nil {
		return nil, err
	}
	versions := slices.DeleteFunc(strings.Fields(listing), func(v string) bool { return semver.Prerelease(v) != "" })
	if len(versions) == 0 {
		newest, err := m.Output(ctx, "go", "list", "-m", "-mod=mod", "-f", "{{.Version}}", path+"@"+latest)
		if err != nil {
			return nil, err
		}
		versions = []string{newest}
	}
	versions = slices.DeleteFunc(versions, func(v string) bool { return semver.Compare(v, current) <= 0 })
	semver.Sort(versions)
	slices.Reverse(versions)
	return versions[:min(len(versions), candidateLimit)], nil
}

// move calls use with the wanted version of a module. For latest, that is the newest for which use
// succeeds, or none. What a failed use did to go.mod and go.sum is undone.
func (m goModule) move(ctx context.Context, path, query string, s *summary, use func(download) error) error {
	try := func(query string) error {
		return m.transaction(func() error {
			d, err := m.download(ctx, path, query)
			if err != nil {
				return err
			}
			fmt.Printf("Moving to %s %s\n", path, d.Version)
			return use(d)
		})
	}
	switch {
	case query == "":
		return nil
	case query != latest && semver.IsValid("v"+query) && strings.Contains(query, "."):
		return try("v" + query)
	case query != latest:
		return try(query)
	}
	versions, err := m.candidates(ctx, path)
	if err != nil {
		return err
	}
	for _, version := range versions {
		if err = try(version); err == nil || ctx.Err() != nil {
			return err
		}
		s.passOver(path, version, err)
	}
	return nil
}

func (m goModule) transaction(change func() error) error {
	saved := map[string][]byte{}
	for _, name := range []string{"go.mod", "go.sum"} {
		path := filepath.Join(m.Dir, name)
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		saved[path] = content
	}
	failure := change()
	if failure != nil {
		for path, content := range saved {
			if err := os.WriteFile(path, content, 0o644); err != nil {
				return err
			}
		}
	}
	return failure
}

// get requires modules at a version, and makes sure that everything the module builds is at hand.
func (m goModule) get(ctx context.Context, version string, paths ...string) error {
	args := []string{"get"}
	for _, path := range paths {
		args = append(args, path+"@"+version)
	}
	if err := m.Run(ctx, "go", args...); err != nil {
		return err
	}
	// -e, as a module that only some dependency's own tests need may be impossible to get.
	if err := m.Run(ctx, "go", "mod", "tidy", "-e"); err != nil {
		return err
	}
	return m.Run(ctx, "go", "list", "-deps", "-f", "{{with .Error}}{{.}}{{end}}", "./...", "tool")
}
