package journal

import (
	"context"
	"slices"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// Creation is the making of one object. The engine stores a resource only when its create returns, so
// a create that waits notes the object as its own meanwhile.
type Creation struct {
	Client                      *client.Client
	Kind, Namespace, Region, ID string
}

func (c Creation) page() Page {
	return Page{Client: c.Client, Namespace: c.Namespace, Region: c.Region, Key: Key("create", c.Kind, c.ID)}
}

// Begin notes that the call's resource has made the object, at the given create index. The note goes
// with end. A create works without it, so its errors are dropped.
func (c Creation) Begin(ctx context.Context, createIndex uint64) (end func()) {
	program, ok := host.ProgramOf(ctx)
	if !ok || c.page().write(ctx, []Entry{{By: program.Self(), Unstored: true, Index: createIndex}}, client.MayBeDenied()) != nil {
		return func() {}
	}
	return func() {
		if program.Awaited() {
			ctx, cancel := crud.Aftermath(ctx)
			defer cancel()
			_ = c.page().write(ctx, nil)
		}
	}
}

// WasCutOff tells whether the call's resource made the object of that create index, in an update that
// was killed.
func (c Creation) WasCutOff(ctx context.Context, createIndex uint64) (bool, error) {
	program, ok := host.ProgramOf(ctx)
	if !ok {
		return false, nil
	}
	entries, err := c.page().Read(ctx)
	if Refused(err) {
		return false, nil
	}
	return slices.ContainsFunc(entries, func(e Entry) bool { return e.Index == createIndex && e.By.SameResource(program.Self()) }), err
}
