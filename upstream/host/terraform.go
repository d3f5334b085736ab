package host

import (
	"context"
	"log"
	"time"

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

func (terraform) Holder() Holder                      { return Holder{} }
func (terraform) Replacing() (Object, bool)           { return Object{}, false }
func (terraform) Replaces(Object) bool                { return false }
func (terraform) Hold(Object) error                   { return nil }
func (terraform) HeldByAnother(Object) (bool, error)  { return false, nil }
func (terraform) Successors(Object) ([]Holder, error) { return nil, nil }
func (terraform) AtEnd(func(context.Context))         {}

func (terraform) NoteMaking()               {}
func (terraform) NoteAdopting()             {}
func (terraform) DropNote()                 {}
func (terraform) CutOff() (time.Time, bool) { return time.Time{}, false }
