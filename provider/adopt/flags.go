package adopt

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/puluminomad/pulumi-nomad/provider/codegen"
	"github.com/puluminomad/pulumi-nomad/upstream"
)

const usage = `Usage: pulumi plugin run --kind resource nomad -- adopt -language LANGUAGE -out FOLDER [flags]
       pulumi plugin run --kind resource nomad -- adopt -except FILE -into FOLDER [flags]
       pulumi plugin run --kind resource nomad -- adopt -except FILE -check [flags]

Finds the objects of the cluster at NOMAD_ADDR, apart from those of the stacks in -except. It writes a
Pulumi project that imports them, adds them to a project, or lists them. Nothing is written to Nomad.
`

// command is what the flags ask for.
type command struct {
	selection
	exports             []string
	language, out, into string
	protect             bool
	checks, json        bool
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
	flags.StringVar(&c.out, "out", "", "write a project into this `folder`, which must be new or empty")
	flags.StringVar(&c.into, "into", "", "add to the project in this `folder`, in its language")
	flags.BoolVar(&c.checks, "check", false, fmt.Sprint("write nothing, list the objects, and exit with status ", statusUnmanaged, " if there are any"))
	flags.BoolVar(&c.json, "json", false, "print the list of -check as JSON")
	flags.Func("except", "leave out what the stack in this `file`, from pulumi stack export, manages; may be repeated", func(path string) error {
		c.exports = append(c.exports, path)
		return nil
	})
	list("namespace", "take only the namespace of this `name` and what lives in it", &c.namespaces)
	list("kind", "take only this `kind` of object, one of "+strings.Join(kindFlags(), ", "), &c.kinds)
	flags.StringVar(&c.prefix, "prefix", "", "take only the objects whose name, ID or path starts with this `text`")
	flags.BoolVar(&c.typed, "typed", false, "write every job as a typed spec, also where Nomad has its source")
	flags.BoolVar(&c.protect, "protect", true, "protect the resources from being deleted; -protect=false does not")
	return flags
}

func (c *command) validate(arguments []string) error {
	if slices.Contains(c.namespaces, upstream.AllNamespaces) {
		c.namespaces = nil
	}
	unknown := slices.IndexFunc(c.kinds, func(name string) bool { return !slices.Contains(kindFlags(), name) })
	modes := len(slices.DeleteFunc([]bool{c.out != "", c.into != "", c.checks}, func(chosen bool) bool { return !chosen }))
	needsLanguage := c.into == "" && !c.checks
	switch {
	case len(arguments) > 0:
		return fmt.Errorf("%q is not a flag, and the command takes nothing else", arguments[0])
	case modes > 1:
		return errors.New("give only one of -out, -into and -check")
	case modes == 0:
		return errors.New("set -out to a new or empty folder, or -into to a project, or give -check")
	case (needsLanguage || c.language != "") && !slices.Contains(codegen.Languages(), c.language):
		return errors.New("set -language to one of " + strings.Join(codegen.Languages(), ", "))
	case c.json && !c.checks:
		return errors.New("-json goes with -check")
	case slices.Contains(c.namespaces, ""):
		return errors.New("-namespace needs a name")
	case unknown >= 0:
		return fmt.Errorf("there is no kind %q: set -kind to one of %s", c.kinds[unknown], strings.Join(kindFlags(), ", "))
	}
	return nil
}
