package render

import (
	"text/template"

	"github.com/davecgh/go-spew/spew"
)

// dumper is go-spew's configuration without its methods that write to standard output.
type dumper struct{ config spew.ConfigState }

// newDumper sorts keys and leaves out addresses, so that a dump too always gives the same text.
func newDumper() *dumper {
	return &dumper{spew.ConfigState{Indent: " ", SortKeys: true, DisablePointerAddresses: true}}
}

func (d *dumper) Sdump(values ...any) string    { return d.config.Sdump(values...) }
func (d *dumper) Sprint(values ...any) string   { return d.config.Sprint(values...) }
func (d *dumper) Sprintln(values ...any) string { return d.config.Sprintln(values...) }

func (d *dumper) Sprintf(format string, values ...any) string {
	return d.config.Sprintf(format, values...)
}

// spewFunctions are for debugging a pack.
func spewFunctions() template.FuncMap {
	option := func(set func(*spew.ConfigState)) func(*dumper) *dumper {
		return func(d *dumper) *dumper { set(&d.config); return d }
	}
	return template.FuncMap{
		"spewDump": newDumper().Sdump, "spewPrintf": newDumper().Sprintf, "customSpew": newDumper,

		"withIndent":   func(indent string, d *dumper) *dumper { d.config.Indent = indent; return d },
		"withMaxDepth": func(depth int, d *dumper) *dumper { d.config.MaxDepth = depth; return d },

		"withDisableMethods":          option(func(c *spew.ConfigState) { c.DisableMethods = true }),
		"withDisablePointerMethods":   option(func(c *spew.ConfigState) { c.DisablePointerMethods = true }),
		"withDisablePointerAddresses": option(func(c *spew.ConfigState) { c.DisablePointerAddresses = true }),
		"withDisableCapacities":       option(func(c *spew.ConfigState) { c.DisableCapacities = true }),
		"withContinueOnMethod":        option(func(c *spew.ConfigState) { c.ContinueOnMethod = true }),
		"withSortKeys":                option(func(c *spew.ConfigState) { c.SortKeys = true }),
		"withSpewKeys":                option(func(c *spew.ConfigState) { c.SpewKeys = true }),
	}
}
