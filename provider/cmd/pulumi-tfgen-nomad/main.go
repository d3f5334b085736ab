// Command pulumi-tfgen-nomad writes the files that are generated from the provider's source.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/provider/internal/gen"
)

const usage = `usage: pulumi-tfgen-nomad COMMAND [flags]

  schema     write provider/cmd/pulumi-resource-nomad/schema.json
  sdks       write sdk/<language>
  reference  write docs/reference, and the two pages for Pulumi's Registry
  check      fail if any of those is stale, or a description or an example is missing or broken

`

var commands = map[string]func(*gen.Generator, options) error{
	"schema":    writeSchema,
	"sdks":      writeSDKs,
	"reference": writeReference,
	"check":     check,
}

type options struct {
	project   *project.Project
	out       string
	languages []string
}

func (o options) schemaFolder() string {
	return o.project.Path("provider/cmd", o.project.PluginBinary())
}
func (o options) sdkFolder() string  { return o.project.Path("sdk") }
func (o options) docsFolder() string { return o.project.Path("docs") }

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "pulumi-tfgen-nomad:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	flags := flag.NewFlagSet("", flag.ExitOnError)
	versionText := flags.String("version", "", "the SDKs' `version` (default: that of development builds)")
	out := flags.String("out", "", "write into this `folder`, in place of the plugin's, sdk/ or docs/")
	languages := flags.String("languages", "", "the SDKs to write, as a comma-separated `list` (default: those in "+project.File+")")
	flags.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flags.PrintDefaults()
	}
	if len(args) == 0 || commands[args[0]] == nil || flags.Parse(args[1:]) != nil || flags.NArg() > 0 {
		flags.Usage()
		os.Exit(2)
	}

	p, err := project.Load()
	if err != nil {
		return err
	}
	version, err := p.ParseVersion(cmp.Or(*versionText, p.DevVersion().String()))
	if err != nil {
		return err
	}
	g, err := gen.New(p, version)
	if err != nil {
		return err
	}
	o := options{project: p, out: *out, languages: p.Languages}
	if *languages != "" {
		o.languages = strings.Split(*languages, ",")
	}
	return commands[args[0]](g, o)
}

func writeSchema(g *gen.Generator, o options) error {
	return g.Schema().Write(cmp.Or(o.out, o.schemaFolder()))
}

func writeSDKs(g *gen.Generator, o options) error {
	return writeWithExamples(g, cmp.Or(o.out, o.sdkFolder()), func(m *gen.Manual) (gen.Files, error) {
		return m.SDKs(o.languages)
	})
}

func writeReference(g *gen.Generator, o options) error {
	return writeWithExamples(g, cmp.Or(o.out, o.docsFolder()), (*gen.Manual).Reference)
}

func writeWithExamples(g *gen.Generator, folder string, generate func(*gen.Manual) (gen.Files, error)) error {
	manual, err := g.Manual()
	if err != nil {
		return err
	}
	files, err := generate(manual)
	if err != nil {
		return err
	}
	for _, problem := range manual.Problems {
		fmt.Fprintln(os.Stderr, "warning:", problem)
	}
	return files.Write(folder)
}

func check(g *gen.Generator, o options) error {
	manual, err := g.Manual()
	if err != nil {
		return err
	}
	sdks, err := manual.SDKs(o.languages)
	if err != nil {
		return err
	}
	reference, err := manual.Reference()
	if err != nil {
		return err
	}
	problems := append(g.Undescribed(), manual.Problems...)
	return errors.Join(append(problems,
		upToDate(g.Schema(), o.schemaFolder()), upToDate(sdks, o.sdkFolder()), upToDate(reference, o.docsFolder()))...)
}

func upToDate(files gen.Files, folder string) error {
	stale, err := files.Stale(folder)
	if err != nil || len(stale) == 0 {
		return err
	}
	return fmt.Errorf("%s is stale (%d such files): run `make generate` and commit the result",
		filepath.Join(folder, stale[0]), len(stale))
}
