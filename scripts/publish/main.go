// Command publish sends the SDKs that `make dist` built to PyPI and npm, and tags the Go module.
// It asks every destination first, and sends only if all can take the release. What a destination
// already has is skipped, so a run that failed half-way can be repeated.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/internal/release"
)

// A delivery is one thing that a destination must get. Its send is nil if it is already there.
type delivery struct {
	what string
	send func(context.Context) error
}

// A destination checks, changing nothing, that it can take a release, and says what it needs.
type destination struct {
	name, language string
	plan           func(context.Context, release.Release) ([]delivery, error)
}

var destinations = []destination{
	{"PyPI", "python", planPyPI},
	{"npm", "nodejs", planNPM},
	{"git", "go", planTag},
}

func main() {
	version := flag.String("version", "", "the version that dist/ must hold (default: whichever it holds)")
	dryRun := flag.Bool("dry-run", false, "make every check and send nothing")
	flag.Parse()
	command.Main(func(ctx context.Context) error { return publish(ctx, *version, *dryRun) })
}

func publish(ctx context.Context, version string, dryRun bool) error {
	r, err := open(ctx, version)
	if err != nil {
		return fmt.Errorf("nothing was sent: %w", err)
	}
	deliveries, err := plan(ctx, r)
	if err != nil {
		return fmt.Errorf("nothing was sent:\n%w", err)
	}
	for _, d := range deliveries {
		switch {
		case d.send == nil:
			fmt.Println("Already there:", d.what)
		case dryRun:
			fmt.Println("Would send:", d.what)
		default:
			fmt.Println("Sending:", d.what)
			if err := d.send(ctx); err != nil {
				return fmt.Errorf("%w\nRun `make publish` again to send the rest", err)
			}
		}
	}
	fmt.Printf("These SDKs download their plugin from %s, which must serve the archives in dist/.\n",
		r.Project.PluginDownloadURL())
	return nil
}

func plan(ctx context.Context, r release.Release) ([]delivery, error) {
	var deliveries []delivery
	var problems []error
	for _, d := range destinations {
		if r.Project.HasLanguage(d.language) {
			needed, err := d.plan(ctx, r)
			if err != nil {
				problems = append(problems, fmt.Errorf("- %s: %w", d.name, err))
			}
			deliveries = append(deliveries, needed...)
		}
	}
	return deliveries, errors.Join(problems...)
}

// open returns the release in dist/, if it is intact and was built from this very checkout.
func open(ctx context.Context, wanted string) (release.Release, error) {
	p, err := project.Load()
	if err != nil {
		return release.Release{}, err
	}
	r := release.Release{Project: p, Dir: p.Path("dist")}
	built, err := release.ReadManifest(r.Dir)
	if errors.Is(err, os.ErrNotExist) {
		return r, errors.New("dist/ holds no release: run `make dist VERSION=...` first")
	} else if err != nil {
		return r, err
	}
	if wanted == "" {
		wanted = built.Version
	}
	if r.Version, err = p.ParseVersion(wanted); err != nil {
		return r, err
	}
	if r.Version.Local() {
		return r, fmt.Errorf("%s is a development version: run `make dist VERSION=...` with one that has no +", r.Version)
	}
	rebuild := fmt.Sprintf("run `make dist VERSION=%s` again", r.Version)
	switch now := r.Describe(ctx); {
	case now.Uncommitted:
		return r, errors.New("the checkout has changes that are not committed (see `git status`): commit them, and " + rebuild)
	case built != now:
		return r, fmt.Errorf("dist/ was built from another version, commit or settings: %s\n  dist/: %+v\n  now:   %+v",
			rebuild, built, now)
	}
	if err := r.Verify(); err != nil {
		return r, fmt.Errorf("dist/ is damaged, as %w: %s", err, rebuild)
	}
	return r, nil
}

func alreadyTaken(name string) error {
	return fmt.Errorf("%s is already published with other content, and a version cannot be used twice: release a new one", name)
}
