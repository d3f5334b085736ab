package host

import (
	"context"
	"log"

	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

// terraform is every part of the Host where there is no Pulumi.
type terraform struct{}

func (terraform) Status(message string)  { log.Print("[DEBUG] ", message) }
func (terraform) Info(message string)    { log.Print("[INFO] ", message) }
func (terraform) Warn(message string)    { log.Print("[WARN] ", message) }
func (terraform) Explain(message string) { log.Print("[ERROR] ", message) }

func (terraform) Secret(...string) bool       { return false }
func (terraform) StoredSecret(...string) bool { return false }
func (terraform) Redactor() *redact.Redactor  { return nil }

func (terraform) Previewing() bool           { return false }
func (terraform) Updating() bool             { return false }
func (terraform) IgnoredChanges() [][]string { return nil }
func (terraform) KeepsIdentity()             {}
func (terraform) UpToDate(string)            {}

func (terraform) Holds(uint64)                                      {}
func (terraform) HoldsPart(...Object)                               {}
func (terraform) OtherHolders(Object) []Holder                      { return nil }
func (terraform) Foretell(string)                                   {}
func (terraform) Foretold(...string) bool                           { return false }
func (terraform) Note(Attempt)                                      {}
func (terraform) Declares(Identity) bool                            { return false }
func (terraform) AssumeGone(context.Context, Identity, string) bool { return false }
func (terraform) Awaited() bool                                     { return true }
func (terraform) AtEnd(func(context.Context))                       {}
