// Package adopt is the plugin's adopt command, which writes a Pulumi project that imports a cluster.
//
// survey.go reads the objects through the resources' own list and import. From there on nothing makes a
// request: project.go turns them into a program, package codegen gives that a language, and folder.go writes it.
package adopt

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/puluminomad/pulumi-nomad/provider"
	"github.com/puluminomad/pulumi-nomad/provider/codegen"
	"github.com/puluminomad/pulumi-nomad/upstream"
)

// Name is the argument that selects the command.
const Name = "adopt"

const usage = `Usage: pulumi plugin run --kind resource nomad -- adopt -language LANGUAGE -out FOLDER [flags]

Writes a Pulumi project whose first update imports the objects of the cluster at NOMAD_ADDR. Nothing
is written to Nomad.
`

// retryTimeout outlasts the election of a leader.
const retryTimeout = 10 * time.Second

type command struct {
	selection
	language, out string
}

// Main runs the command and returns its exit status. The schema and the version are the plugin's.
func Main(args []string, schema []byte, version string, stdout, stderr io.Writer) int {
	say := func(text string) { _, _ = fmt.Fprintln(stderr, text) }
	var c command
	flags := c.flags()
	flags.SetOutput(stderr)
	flags.Usage = func() { say(usage); flags.PrintDefaults() }
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return 0
	case err != nil:
		return 2
	}
	if err := c.check(flags.Args()); err != nil {
		say("error: " + err.Error() + "; -help lists the flags")
		return 2
	}
	// Terraform's SDK logs what it does.
	log.SetOutput(io.Discard)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	summary, err := c.run(ctx, schema, version, say)
	if err != nil {
		say("error: " + err.Error())
		return 1
	}
	_, _ = fmt.Fprint(stdout, "\n"+summary)
	return 0
}

func (c *command) flags() *flag.FlagSet {
	flags := flag.NewFlagSet(Name, flag.ContinueOnError)
	list := func(name, usage string, target *[]string) {
		flags.Func(name, usage+"; may be repeated", func(value string) error {
			*target = slices.Compact(slices.Sorted(slices.Values(append(*target, strings.Split(value, ",")...))))
			return nil
		})
	}
	flags.StringVar(&c.language, "language", "", "one of "+strings.Join(codegen.Languages(), ", "))
	flags.StringVar(&c.out, "out", "", "the project's `folder`, which must be new or empty")
	list("namespace", "take only the namespace of this `name` and what lives in it", &c.namespaces)
	list("kind", "take only this `kind` of object, one of "+strings.Join(kindFlags(), ", "), &c.kinds)
	flags.StringVar(&c.prefix, "prefix", "", "take only the objects whose name, ID or path starts with this `text`")
	flags.BoolVar(&c.typed, "typed", false, "write every job as a typed spec, also where Nomad has its source")
	return flags
}

func (c *command) check(arguments []string) error {
	if slices.Contains(c.namespaces, upstream.AllNamespaces) {
		c.namespaces = nil
	}
	unknown := slices.IndexFunc(c.kinds, func(name string) bool { return !slices.Contains(kindFlags(), name) })
	switch {
	case len(arguments) > 0:
		return fmt.Errorf("%q is not a flag, and the command takes nothing else", arguments[0])
	case !slices.Contains(codegen.Languages(), c.language):
		return errors.New("set -language to one of " + strings.Join(codegen.Languages(), ", "))
	case c.out == "":
		return errors.New("set -out to a new or empty folder")
	case slices.Contains(c.namespaces, ""):
		return errors.New("-namespace needs a name")
	case unknown >= 0:
		return fmt.Errorf("there is no kind %q: set -kind to one of %s", c.kinds[unknown], strings.Join(kindFlags(), ", "))
	}
	return nil
}

func (c *command) run(ctx context.Context, schema []byte, version string, progress func(string)) (summary string, err error) {
	folder, err := filepath.Abs(c.out)
	if err = cmp.Or(err, checkEmpty(c.out)); err != nil {
		return "", err
	}
	sdk, err := codegen.NewSDK(schema, version)
	if err != nil {
		return "", err
	}
	r, err := c.read(ctx, progress)
	if err != nil {
		return "", fmt.Errorf("%w\nNothing was written", err)
	}
	p := newProject(cmp.Or(slug(filepath.Base(folder)), "cluster"), adopted(r.objects), provider.TypeNames())
	files, err := sdk.Project(c.language, p.Program)
	if err != nil {
		return "", err
	}
	maps.Copy(files, p.files)
	files["README.md"] = r.readme(p, c.language, sdk)
	if len(p.files) > 0 {
		files[".gitattributes"] = "# A heredoc keeps its line endings, so changing them would change the job.\n" + jobsFolder + "/* -text\n"
	}
	return r.summary(c.out), writeFolder(c.out, files)
}

func (c *command) read(ctx context.Context, progress func(string)) (r report, err error) {
	connection, err := upstream.Connect(ctx, retryTimeout)
	if err != nil {
		return r, err
	}
	progress("reading the cluster at " + connection.Address())
	inventory := upstream.NewInventory(connection)
	if r.objects, err = (survey{inventory, c.selection, progress}).run(ctx); err != nil {
		return r, err
	}
	taken := adopted(r.objects)
	if slices.ContainsFunc(taken, func(o *object) bool { return o.kind.flag == jobKind }) {
		r.warnings = append(r.warnings, jobSecretsWarning)
	}
	if !inventory.SeesEverything(ctx) {
		r.warnings = append(r.warnings, partialViewWarning)
	}
	if len(taken) == 0 {
		return r, errors.New(strings.TrimSpace("found nothing to adopt; check NOMAD_TOKEN and the filters\n" + r.remarks()))
	}
	return r, ctx.Err()
}
