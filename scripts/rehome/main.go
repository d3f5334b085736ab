// Command rehome rewrites the project's names in every file, after the organization or the major
// version was changed in .ci-mgmt.yaml. The Go modules' paths tell it the old ones.
package main

import (
	"bytes"
	"context"
	"fmt"
	"go/format"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/internal/worktree"
)

var sdkModule = regexp.MustCompile(`^github\.com/([^/]+)/pulumi-([^/]+)/sdk/v(\d+)$`)

func main() {
	command.Main(func(ctx context.Context) error {
		p, err := project.Load()
		if err != nil {
			return err
		}
		return rehome(ctx, p)
	})
}

func rehome(ctx context.Context, p *project.Project) error {
	old, err := formerly(p)
	if err != nil {
		return err
	}
	names, err := worktree.Files(ctx, p.Root)
	if err != nil {
		return err
	}
	replacer := renames(old, p)
	rewritten := 0
	for _, name := range names {
		if name == project.File {
			continue
		}
		changed, err := rewrite(p.Path(name), replacer)
		if err != nil {
			return err
		}
		if changed {
			rewritten++
		}
	}
	fmt.Printf("The project is %s, major version %d. Files rewritten: %d.\n", p.Module(), p.MajorVersion, rewritten)
	return nil
}

// formerly returns the project as its files still name it.
func formerly(p *project.Project) (*project.Project, error) {
	modules := map[string]string{}
	for _, name := range []string{"go.mod", "sdk/go.mod"} {
		text, err := os.ReadFile(p.Path(name))
		if err != nil {
			return nil, err
		}
		modules[name] = modfile.ModulePath(text)
	}
	// The organization is that of the root module, which `make generate` cannot have changed.
	root := sdkModule.FindStringSubmatch(modules["go.mod"] + "/sdk/v0")
	sdk := sdkModule.FindStringSubmatch(modules["sdk/go.mod"])
	if root == nil || sdk == nil {
		return nil, fmt.Errorf("cannot tell the old names from the modules %v: restore both files from git", modules)
	}
	major, err := strconv.Atoi(sdk[3])
	return &project.Project{Organization: root[1], Provider: root[2], MajorVersion: major}, err
}

// renames lists each name before any that is a part of it.
func renames(old, p *project.Project) *strings.Replacer {
	var pairs []string
	for _, name := range []func(*project.Project) string{
		(*project.Project).SDKModule,
		(*project.Project).PluginDownloadURL,
		(*project.Project).NPMName,
		func(p *project.Project) string { return p.Organization + "/" + p.RepositoryName() },
		(*project.Project).PyPIName,
		(*project.Project).NuGetName,
		(*project.Project).JavaBasePackage,
		func(p *project.Project) string { return p.DevVersion().String() },
	} {
		pairs = append(pairs, name(old), name(p))
	}
	return strings.NewReplacer(pairs...)
}

func rewrite(path string, replacer *strings.Replacer) (changed bool, err error) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	before, err := os.ReadFile(path)
	if err != nil {
		return false, err
	}
	after := []byte(replacer.Replace(string(before)))
	if isBinary := bytes.IndexByte(before, 0) >= 0; isBinary || bytes.Equal(before, after) {
		return false, nil
	}
	// A new path may sort elsewhere among the imports.
	if filepath.Ext(path) == ".go" {
		if formatted, err := format.Source(after); err == nil {
			after = formatted
		}
	}
	return true, os.WriteFile(path, after, info.Mode())
}
