package ownership

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/reserved"
)

// ErrChanged says that an object is no longer as it was seen, so the verdict has to be found again.
var ErrChanged = errors.New("somebody else keeps changing it")

// Object is a Nomad object that resources can hold.
type Object struct {
	host.Object
	Client *client.Client
	// Kind names it in messages and in the record's path, and so never changes.
	Kind string
	// Path is where Nomad serves it. Without one it has neither a create index nor a record.
	Path string
	// Federated objects are shared by all regions. Variables are not, so each region gets a record.
	Federated bool
}

func (o Object) String() string { return fmt.Sprintf("the %s %q", o.Kind, o.ID) }

// home is the record's namespace. A team's token may have rights in no other than the object's.
func (o Object) home() string { return cmp.Or(o.Namespace, api.DefaultNamespace) }

func (o Object) folder() string {
	return reserved.Prefix + "holders/" + strings.ToLower(strings.ReplaceAll(o.Kind, " ", "-")) + "/"
}

// record has a digest in its path, which allows fewer characters than an ID.
func (o Object) record() reserved.Variable[Record] {
	sum := sha256.Sum256([]byte(o.ID))
	return reserved.Variable[Record]{
		Client: o.Client, Namespace: o.home(), Region: o.Region, Path: fmt.Sprintf("%s%x", o.folder(), sum[:16]),
		Item: "holders", About: o.String(),
	}
}

// Seen is what a look at an object has shown. It is zero if there was no look.
type Seen struct {
	client.Indexes
	// Gone says that the name was free. Whatever has it later is somebody else's.
	Gone bool
}

func (o Object) look(ctx context.Context) (live Seen, err error) {
	if o.Path != "" {
		err = o.Client.Get(ctx, o.Path, &live.Indexes, client.Namespace(o.home()), client.Region(o.Region))
	}
	if client.IsNotFound(err) {
		return Seen{Gone: true}, nil
	}
	return live, err
}

// inEachRegion repeats a step on a federated object's records. A region that is down stops no update.
func (o Object) inEachRegion(ctx context.Context, step func(Object) error) {
	if !o.Federated {
		return
	}
	regions, err := o.Client.Regions(ctx)
	if len(regions) > 1 {
		for _, o.Region = range regions {
			err = cmp.Or(step(o), err)
		}
	}
	if err != nil {
		host.From(ctx).Warn(fmt.Sprintf("Stacks that use another region may not learn who manages %s: %s", o, err))
	}
}

// denied is set once the token has been refused a record, which saves each further delete the request
// and the user the warning.
func (o Object) denied() *atomic.Bool {
	return o.Client.Memory().DeniedFolders.At(client.VariableFolder{Namespace: o.home(), Prefix: o.folder()})
}

func (o Object) warnOfToken(ctx context.Context, cannot string) {
	host.From(ctx).Warn(fmt.Sprintf("%s Add to the token's policy: %s", cannot, reserved.Rule(o.home())))
}
