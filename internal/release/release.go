// Package release describes the folder that `make dist` fills and `make publish` sends.
package release

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/project"
)

const manifestFile = "release.json"

// Release is one version of the project, in a folder.
type Release struct {
	Project *project.Project
	Version project.Version
	Dir     string
}

// Manifest is what a release was built from, and with which names inside it.
type Manifest struct {
	Version           string `json:"version"`
	Commit            string `json:"commit"`
	Uncommitted       bool   `json:"uncommittedChanges"`
	GoModule          string `json:"goModule"`
	PyPIName          string `json:"pypiName"`
	NPMName           string `json:"npmName"`
	PluginDownloadURL string `json:"pluginDownloadURL"`
}

// Plugin is the archive that the Pulumi CLI asks for on a platform.
func (r Release) Plugin(goos, goarch string) string {
	return r.path("%s-%s-%s-%s.tar.gz", r.Project.PluginBinary(), r.Version.Tag(), goos, goarch)
}

// Wheel is the Python SDK, built.
func (r Release) Wheel() string { return r.path("%s-py3-none-any.whl", r.pythonStem()) }

// Sdist is the Python SDK, as source.
func (r Release) Sdist() string { return r.path("%s.tar.gz", r.pythonStem()) }

// NPMTarball is the Node.js SDK.
func (r Release) NPMTarball() string {
	return r.path("%s-%s.tgz", strings.NewReplacer("@", "", "/", "-").Replace(r.Project.NPMName()), r.Version)
}

// SDKSources is sdk/ with the version stamped in it, which is what the Go module's tag holds.
func (r Release) SDKSources() string {
	return r.path("%s-sdk-%s.tar.gz", r.Project.RepositoryName(), r.Version.Tag())
}

// Checksums lists every other file, as sha256sum does.
func (r Release) Checksums() string {
	return r.path("%s_%s_checksums.txt", r.Project.RepositoryName(), r.Version)
}

// PyPIProject is the name in the form that indexes use in URLs (PEP 503).
func (r Release) PyPIProject() string {
	return strings.ToLower(regexp.MustCompile(`[-_.]+`).ReplaceAllString(r.Project.PyPIName(), "-"))
}

func (r Release) pythonStem() string {
	return strings.ReplaceAll(r.PyPIProject(), "-", "_") + "-" + r.Version.Python()
}

func (r Release) path(format string, args ...any) string {
	return filepath.Join(r.Dir, fmt.Sprintf(format, args...))
}

// Describe returns the manifest of a build of the checkout as it is now. A copy of the source
// with no git history has no commit.
func (r Release) Describe(ctx context.Context) Manifest {
	git := command.In(r.Project.Root)
	commit, err := git.Output(ctx, "git", "rev-parse", "--verify", "--quiet", "HEAD")
	changes, statusErr := git.Output(ctx, "git", "status", "--porcelain")
	return Manifest{
		Version:           r.Version.String(),
		Commit:            commit,
		Uncommitted:       err != nil || statusErr != nil || changes != "",
		GoModule:          r.Project.SDKModule(),
		PyPIName:          r.Project.PyPIName(),
		NPMName:           r.Project.NPMName(),
		PluginDownloadURL: r.Project.PluginDownloadURL(),
	}
}

// Seal completes the folder with its manifest and checksums.
func (r Release) Seal(manifest Manifest) error {
	text, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(r.path(manifestFile), append(text, '\n'), 0o644); err != nil {
		return err
	}
	sums, err := r.checksums()
	if err != nil {
		return err
	}
	return os.WriteFile(r.Checksums(), []byte(sums), 0o644)
}

// ReadManifest returns the manifest of a sealed folder.
func ReadManifest(dir string) (Manifest, error) {
	var manifest Manifest
	text, err := os.ReadFile(filepath.Join(dir, manifestFile))
	if err != nil {
		return manifest, err
	}
	return manifest, json.Unmarshal(text, &manifest)
}

// Verify fails if a file was changed, added or removed since the folder was sealed.
func (r Release) Verify() error {
	sealed, err := os.ReadFile(r.Checksums())
	if err != nil {
		return err
	}
	sums, err := r.checksums()
	if err == nil && sums != string(sealed) {
		return errors.New("its files do not match " + filepath.Base(r.Checksums()))
	}
	return err
}

func (r Release) checksums() (string, error) {
	entries, err := os.ReadDir(r.Dir)
	if err != nil {
		return "", err
	}
	var lines []string
	for _, entry := range entries {
		if name := entry.Name(); name != filepath.Base(r.Checksums()) && !strings.HasPrefix(name, ".") {
			sum, err := SHA256(filepath.Join(r.Dir, name))
			if err != nil {
				return "", err
			}
			lines = append(lines, sum+"  "+name+"\n")
		}
	}
	return strings.Join(lines, ""), nil
}

// SHA256 returns the digest of a file, in hexadecimal.
func SHA256(path string) (string, error) {
	content, err := os.ReadFile(path)
	return fmt.Sprintf("%x", sha256.Sum256(content)), err
}
