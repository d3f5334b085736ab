package server

import (
	"context"
	"reflect"

	"github.com/pulumi/pulumi-terraform-bridge/v3/unstable/propertyvalue"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/puluminomad/pulumi-nomad/upstream/verbatim"
)

// serveVerbatim escapes the text that Terraform's SDK or the bridge would change, and restores it in
// the result; see package verbatim.
func serveVerbatim(ctx context.Context, c call, next handler) (result, error) {
	// Older plugins stored such text as they had changed it, which must not show as an edit.
	if c.method == extended || c.method == diff && c.private.format < stateFormat && reflect.DeepEqual(c.inputs, c.oldInputs) {
		return next(ctx, c)
	}
	c.id = verbatim.Escape(c.id)
	for _, properties := range []*resource.PropertyMap{&c.inputs, &c.oldInputs, &c.state} {
		*properties = recode(*properties, verbatim.Escape, verbatim.EscapeKey)
	}
	r, err := next(ctx, c)
	r.id = verbatim.Restore(r.id)
	r.inputs, r.state = recode(r.inputs, verbatim.Restore, verbatim.Restore), recode(r.state, verbatim.Restore, verbatim.Restore)
	if changes := r.diff.GetDetailedDiff(); changes != nil {
		r.diff.DetailedDiff = make(map[string]*rpc.PropertyDiff, len(changes))
		for path, change := range changes {
			r.diff.DetailedDiff[verbatim.Restore(path)] = change
		}
	}
	return r, err
}

// recode edits the strings and the keys of maps within properties.
func recode(properties resource.PropertyMap, text, key func(string) string) resource.PropertyMap {
	edit := func(value resource.PropertyValue) resource.PropertyValue {
		switch {
		case value.IsString():
			return resource.NewProperty(text(value.StringValue()))
		case value.IsObject():
			entries := make(resource.PropertyMap, len(value.ObjectValue()))
			for name, entry := range value.ObjectValue() {
				// The bridge's own key within a block holds a list, which no entry of a map does.
				if !entry.IsArray() {
					name = resource.PropertyKey(key(string(name)))
				}
				entries[name] = entry
			}
			return resource.NewProperty(entries)
		}
		return value
	}
	recoded := without(properties)
	for name, value := range properties {
		if !resource.IsInternalPropertyKey(name) {
			recoded[name] = propertyvalue.Transform(edit, value)
		}
	}
	return recoded
}
