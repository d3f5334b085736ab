// Package convert is the plugin's convert command, which prints a job file or a live job as code.
package convert

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/puluminomad/pulumi-nomad/provider/codegen"
	"github.com/puluminomad/pulumi-nomad/upstream"
	"github.com/puluminomad/pulumi-nomad/upstream/spec"
)

// Name is the argument that selects the command.
const Name = "convert"

const usage = `Usage: pulumi plugin run --kind resource nomad -- convert -language LANGUAGE [flags] FILE
       pulumi plugin run --kind resource nomad -- convert -language LANGUAGE -job ID[@NAMESPACE]

Prints a Pulumi program that registers the same job as FILE, which is HCL or JSON, or - for
standard input. The job is parsed by the cluster at NOMAD_ADDR if that is set, and otherwise by
the nomad program on PATH. Nothing is registered.

With -job it prints the job that the cluster has now, with all of its values in the clear.

`

const (
	parseTimeout = 2 * time.Minute
	// retryTimeout is short, because somebody is waiting at the terminal.
	retryTimeout = 2 * time.Second
	// readLimit is above any size that is accepted, so that a device cannot keep the command reading.
	readLimit = 32 << 20
)

// Main runs the command and returns its exit status. The schema has the names that the SDKs are published under.
func Main(args []string, schema []byte, stdin io.Reader, stdout, stderr io.Writer) int {
	report := func(text string) { _, _ = fmt.Fprintln(stderr, text) }
	known := strings.Join(codegen.Languages(), ", ")
	file := spec.File{Vars: map[string]string{}}

	flags := flag.NewFlagSet(Name, flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() { report(strings.TrimSpace(usage) + "\n"); flags.PrintDefaults() }
	language := flags.String("language", "", "one of "+known+"; with -job also "+jobFile+", for a job file")
	liveJob := flags.String("job", "", "print the live job with this `ID[@NAMESPACE]`, in place of a file")
	flags.StringVar(&file.Dir, "base-dir", "", "the `folder` that the job's paths start from (default: the current one)")
	flags.Func("var", "a variable, as `name=value`; may be repeated", func(setting string) error {
		name, value, ok := strings.Cut(setting, "=")
		if file.Vars[name] = value; !ok {
			return errors.New("write it as name=value")
		}
		return nil
	})
	flags.Func("var-file", "a `file` of variables; may be repeated", func(path string) error {
		text, err := read(path, stdin)
		file.VarFiles = append(file.VarFiles, text)
		return err
	})
	paths, err := parseAnywhere(flags, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return 0
	case err != nil:
		return 2
	case *liveJob != "" && (len(paths) > 0 || len(file.Vars) > 0 || len(file.VarFiles) > 0 || file.Dir != ""):
		report("error: -job prints the job as Nomad has it, so it takes no file, variables or -base-dir")
		return 2
	case *liveJob == "" && len(paths) != 1:
		flags.Usage()
		return 2
	case !slices.Contains(codegen.Languages(), *language) && (*language != jobFile || *liveJob == ""):
		report("error: set -language to one of " + known + ", or with -job to " + jobFile)
		return 2
	}

	warn := func(message string) { report("warning: " + message) }
	var code string
	if *liveJob != "" {
		code, err = printLive(*liveJob, *language, schema, warn)
	} else {
		code, err = printFile(paths[0], file, stdin, *language, schema, warn)
	}
	if err == nil {
		_, err = io.WriteString(stdout, code)
	}
	if err != nil {
		report("error: " + asFlags.Replace(err.Error()))
		return 1
	}
	return 0
}

func printFile(path string, file spec.File, stdin io.Reader, language string, schema []byte, warn warnings) (string, error) {
	conversion, err := convert(path, file, stdin)
	if err != nil {
		return "", err
	}
	for _, warning := range conversion.Warnings {
		warn(warning)
	}
	name, _ := conversion.Spec["id"].(string)
	return write(language, name, map[string]any{"spec": conversion.Spec}, schema)
}

var simpleName = regexp.MustCompile(`^[A-Za-z][\w-]*$`)

// write returns a program with one Job, which is named after the job's ID if that is given.
func write(language, id string, inputs map[string]any, schema []byte) (string, error) {
	sdk, err := codegen.NewSDK(schema, "")
	if err != nil {
		return "", err
	}
	name := cmp.Or(id, "job")
	// In YAML the name is the project's too, and a variable's.
	if language == "yaml" && (!simpleName.MatchString(name) || name == "pulumi") {
		name = "job"
	}
	resource := codegen.Resource{Type: "Job", Name: name, Inputs: inputs}
	return sdk.Source(language, codegen.Program{Name: name, Resources: []codegen.Resource{resource}})
}

// asFlags puts the command's flags in place of the inputs of Job that errors speak of.
var asFlags = strings.NewReplacer("`hcl2.vars`", "-var", "`hcl2.varFiles`", "-var-file", "hcl2.vars", "-var", "jobspec line", "line",
	"`hcl2.baseDir`, or else at the Pulumi project", "-base-dir, or else at the current folder")

// parseAnywhere also takes flags that follow the file.
func parseAnywhere(flags *flag.FlagSet, args []string) (paths []string, err error) {
	for {
		if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
			return paths, err
		}
		paths, args = append(paths, flags.Arg(0)), flags.Args()[1:]
	}
}

func read(path string, stdin io.Reader) (string, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }()
		stdin = file
	}
	text, err := io.ReadAll(io.LimitReader(stdin, readLimit))
	return string(text), err
}

func convert(path string, file spec.File, stdin io.Reader) (conversion *spec.Conversion, err error) {
	if file.Text, err = read(path, stdin); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), parseTimeout)
	defer cancel()
	parser, err := findParser(ctx)
	if err != nil {
		return nil, err
	}
	return spec.Convert(ctx, file, parser)
}

func findParser(ctx context.Context) (spec.Parser, error) {
	if os.Getenv("NOMAD_ADDR") != "" {
		cluster, err := upstream.Connect(ctx, retryTimeout)
		if err != nil {
			return nil, err
		}
		parse := cluster.Parser()
		return func(ctx context.Context, hcl, variables string) (json.RawMessage, error) {
			job, err := parse(ctx, hcl, variables)
			if err != nil {
				err = fmt.Errorf("the cluster at NOMAD_ADDR did not parse the job; unset that to use the nomad program: %w", err)
			}
			return job, err
		}, nil
	}
	program, err := exec.LookPath("nomad")
	if err != nil {
		return nil, errors.New("only Nomad can parse a job: put the nomad program on PATH, or set NOMAD_ADDR")
	}
	return spec.CLIParser(program), nil
}
