// Package adopt is the plugin's adopt command, which finds what no stack manages and writes a program for it.
//
// survey.go lists and reads the objects through the resources' own list and import, and except.go takes out those
// of exported stacks. From there on nothing makes a request: check.go prints what is left, or project.go turns it
// into a program, package codegen gives that a language, and folder.go or into.go writes it.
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
	"syscall"
	"time"

	"github.com/puluminomad/pulumi-nomad/provider"
	"github.com/puluminomad/pulumi-nomad/provider/codegen"
	"github.com/puluminomad/pulumi-nomad/upstream"
)

// Name is the argument that selects the command.
const Name = "adopt"

// The exit statuses other than success.
const (
	statusFailed    = 1
	statusBadFlags  = 2
	statusUnmanaged = 3
)

// retryTimeout outlasts the election of a leader.
const retryTimeout = 10 * time.Second

// outcome is what goes to standard output, and the exit status.
type outcome struct {
	text   string
	status int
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
		return statusBadFlags
	}
	if err := c.validate(flags.Args()); err != nil {
		say("error: " + err.Error() + "; -help lists the flags")
		return statusBadFlags
	}
	// Terraform's SDK logs what it does.
	log.SetOutput(io.Discard)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	result, err := c.run(ctx, schema, version, say)
	if err == nil {
		_, err = io.WriteString(stdout, result.text)
	}
	if err != nil {
		say("error: " + err.Error())
		return statusFailed
	}
	return result.status
}

func (c *command) run(ctx context.Context, schema []byte, version string, progress func(string)) (outcome, error) {
	s, err := c.newSurvey(ctx, progress)
	if err != nil {
		return outcome{}, err
	}
	if c.checks {
		return c.check(ctx, s)
	}
	sdk, err := codegen.NewSDK(schema, version)
	if err != nil {
		return outcome{}, err
	}
	write := c.writeNew
	if c.into != "" {
		write = c.addToExisting
	}
	summary, err := write(ctx, s, sdk)
	if err != nil {
		return outcome{}, fmt.Errorf("%w\nNothing was written", err)
	}
	return outcome{text: summary}, nil
}

// newSurvey reads the exports, and makes no request.
func (c *command) newSurvey(ctx context.Context, progress func(string)) (survey, error) {
	connection, err := upstream.Connect(ctx, retryTimeout)
	if err != nil {
		return survey{}, err
	}
	s := survey{inventory: upstream.NewInventory(connection), selection: c.selection, progress: progress}
	reader := exportReader{s.inventory, provider.TerraformNames()}
	for _, path := range c.exports {
		stack, err := reader.read(path)
		if err != nil {
			return s, err
		}
		s.stacks = append(s.stacks, stack)
	}
	return s, nil
}

func (c *command) writeNew(ctx context.Context, s survey, sdk *codegen.SDK) (summary string, err error) {
	folder, err := filepath.Abs(c.out)
	if err = cmp.Or(err, checkEmpty(c.out)); err != nil {
		return "", err
	}
	r, err := readCluster(ctx, s)
	if err != nil {
		return "", err
	}
	if len(adopted(r.objects)) == 0 {
		return "", errors.New("found nothing to adopt; check NOMAD_TOKEN, the filters and -except\n" + r.remarks(namesShown))
	}
	p := newProject(draft{
		name: cmp.Or(slug(filepath.Base(folder)), "cluster"), types: provider.TypeNames(), protect: c.protect,
		taken: newNamer(), jobFiles: map[string]bool{},
	}, adopted(r.objects))
	p.Settings = map[string]bool{"detach": false}
	files, err := sdk.Project(c.language, p.Program)
	if err != nil {
		return "", err
	}
	maps.Copy(files, p.files)
	files["README.md"] = r.readme(p, c.language, sdk)
	files[".gitattributes"] = "# A heredoc keeps its line endings, so changing them would change the job.\n" + jobsFolder + "/* -text\n"
	return r.afterWriting(p, c.out), writeFolder(c.out, files)
}

func (c *command) addToExisting(ctx context.Context, s survey, sdk *codegen.SDK) (summary string, err error) {
	existing, err := openProject(c.into)
	if err != nil {
		return "", err
	}
	if c.language != "" && c.language != existing.language {
		return "", fmt.Errorf("the project in %s is in %s; leave -language out", c.into, existing.language)
	}
	from := draft{types: provider.TypeNames(), protect: c.protect, taken: existing.namesInUse()}
	if from.jobFiles, err = filesIn(filepath.Join(existing.workDir, jobsFolder)); err != nil {
		return "", fmt.Errorf("job files go into the folder %s: %w", jobsFolder, err)
	}
	// A program may compute the names of its resources.
	for _, stack := range s.stacks {
		from.taken.reserve(stack.names...)
	}
	r, err := readCluster(ctx, s)
	if err != nil {
		return "", err
	}
	if len(s.stacks) == 0 {
		r.warnings = append(r.warnings, noExportWarning)
	}
	existing.leaveOutImported(r.objects)
	if len(adopted(r.objects)) == 0 {
		return "\n" + r.remarks(namesShown) + "Nothing is left to add, so the project is as it was.\n", nil
	}
	p := newProject(from, adopted(r.objects))
	nextStep, err := existing.add(sdk, p)
	return r.afterAdding(p, existing, nextStep), err
}

func readCluster(ctx context.Context, s survey) (r report, err error) {
	if r.objects, r.warnings, err = s.find(ctx); err != nil {
		return r, err
	}
	if err := s.readAll(ctx, r.objects); err != nil {
		return r, err
	}
	if slices.ContainsFunc(adopted(r.objects), func(o *object) bool { return o.kind.flag == jobKind }) {
		r.warnings = append(r.warnings, jobSecretsWarning)
	}
	if !s.inventory.SeesEverything(ctx) {
		r.warnings = append(r.warnings, partialViewWarning)
	}
	return r, ctx.Err()
}
