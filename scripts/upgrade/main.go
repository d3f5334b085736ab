// Command upgrade moves nomad/api, the bridge and Pulumi to newer versions, then regenerates, builds
// and tests. It works in a copy of the checkout, and brings the changes back only if all went well.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/internal/schemadiff"
	"github.com/puluminomad/pulumi-nomad/internal/worktree"
)

const summaryFile = ".cache/upgrade-summary.md"

type options struct {
	wanted wanted
	// check is the shell command that must pass after the upgrade.
	check string
	// against is another provider's schema, to list what it has that this one lacks.
	against string
}

func main() {
	var o options
	flag.StringVar(&o.wanted.nomadAPI, "nomad-api", "", "a version or commit of nomad/api, or latest")
	flag.StringVar(&o.wanted.bridge, "bridge", "", "a version of the bridge, or latest")
	flag.StringVar(&o.wanted.pulumi, "pulumi", "", "a version of Pulumi, or latest")
	flag.StringVar(&o.check, "check", "make build_sdks test", "the command that must pass afterwards")
	flag.StringVar(&o.against, "against", "", "a Pulumi or Terraform schema to compare with")
	flag.Parse()
	command.Main(func(ctx context.Context) error {
		p, err := project.Load()
		if err != nil {
			return err
		}
		return upgrade(ctx, p, o)
	})
}

// upgrade leaves a summary whether it succeeds or not.
func upgrade(ctx context.Context, p *project.Project, o options) error {
	var s summary
	s.failure = attempt(ctx, p, o, &s)
	text := s.markdown()
	fmt.Printf("\n%s\nThis summary is in %s.\n", text, summaryFile)
	path := p.Path(summaryFile)
	written := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
	if s.failure != nil {
		return errors.Join(errors.New("the upgrade failed, and the checkout is as it was"), written)
	}
	return written
}

func attempt(ctx context.Context, p *project.Project, o options, s *summary) (err error) {
	if o.against != "" {
		if o.against, err = filepath.Abs(o.against); err != nil {
			return err
		}
		if _, err := os.Stat(o.against); err != nil {
			return err
		}
	}
	base, err := committed(ctx, p)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "upgrade-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := worktree.Snapshot(ctx, p.Root, dir); err != nil {
		return err
	}
	// The settings of this run must not reach the builds and tests within it.
	copy := command.In(dir).With("MAKEFLAGS=--no-print-directory")

	if err := moveVersions(ctx, copy, o.wanted, s); err != nil {
		return err
	}
	s.majorRises = p.MajorVersion > base.major
	if err := regenerate(ctx, copy, p, base, s); err != nil {
		return err
	}
	if s.apiGaps, err = copy.Output(ctx, "make", "--silent", "api_gaps"); err != nil {
		return err
	}
	if o.against != "" {
		if s.gaps, err = copy.Output(ctx, "make", "--silent", "gaps", "AGAINST="+o.against); err != nil {
			return err
		}
	}
	changed, err := worktree.Changes(ctx, dir)
	if err != nil || len(changed) == 0 {
		return err
	}
	if err := copy.Show(ctx, "bash", "-c", o.check); err != nil {
		return fmt.Errorf("`%s` failed: %w", o.check, err)
	}
	s.checked = o.check
	return bringBack(ctx, dir, p.Root, changed)
}

// baseline is the project as last committed. The working schema.json will not do, as every build
// rewrites it.
type baseline struct {
	major  int
	schema *schemadiff.Schema
}

func schemaFile(p *project.Project) string {
	return "provider/cmd/" + p.PluginBinary() + "/schema.json"
}

func committed(ctx context.Context, p *project.Project) (baseline, error) {
	settings, settingsErr := command.In(p.Root).Output(ctx, "git", "show", "HEAD:./"+project.File)
	schemaText, schemaErr := command.In(p.Root).Output(ctx, "git", "show", "HEAD:./"+schemaFile(p))
	if err := errors.Join(settingsErr, schemaErr); err != nil {
		return baseline{}, fmt.Errorf("an upgrade compares with the last commit, so it needs a git checkout: %w", err)
	}
	before, err := project.Parse([]byte(settings))
	if err != nil {
		return baseline{}, err
	}
	schema, err := schemadiff.Parse([]byte(schemaText))
	return baseline{major: before.MajorVersion, schema: schema}, err
}

func regenerate(ctx context.Context, copy command.Runner, p *project.Project, base baseline, s *summary) error {
	target := "generate"
	if s.majorRises {
		target = "rehome"
	}
	if err := copy.Show(ctx, "make", target); err != nil {
		return err
	}
	schema, err := schemadiff.Load(filepath.Join(copy.Dir, schemaFile(p)))
	if err != nil {
		return err
	}
	report := schemadiff.Compare(base.schema, schema)
	s.schema = &report
	if len(report.Breaking) > 0 && !s.majorRises {
		return fmt.Errorf("the schema has breaking changes: keep what they take away, or raise major-version in %s", project.File)
	}
	return nil
}

// bringBack copies the changes to the checkout, unless somebody edited the same files meanwhile.
func bringBack(ctx context.Context, snapshot, root string, changed []string) error {
	// An index of its own makes git compare the checkout with the snapshot's commit.
	checkout := command.In(root).With("GIT_DIR="+filepath.Join(snapshot, ".git"), "GIT_WORK_TREE="+root,
		"GIT_INDEX_FILE="+filepath.Join(snapshot, ".git", "checkout-index"), "GIT_LITERAL_PATHSPECS=1")
	if err := checkout.Run(ctx, "git", "read-tree", "HEAD"); err != nil {
		return err
	}
	edited, err := checkout.Output(ctx, "git", append([]string{"status", "--porcelain", "--"}, changed...)...)
	if err != nil {
		return err
	}
	if edited != "" {
		return fmt.Errorf("these files were edited during the upgrade, so run it again:\n%s", edited)
	}
	return worktree.Mirror(snapshot, root, changed)
}
