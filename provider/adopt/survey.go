package adopt

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/puluminomad/pulumi-nomad/upstream"
	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

const (
	// readers is how many objects are read at once. Each job costs the servers a parse.
	readers = 8
	// progressStep is how many objects lie between two lines of progress.
	progressStep = 100

	forbidden  = "the token may not read it"
	unlistable = "the token may not list them"
)

// selection is what the flags ask for. Empty lists stand for everything.
type selection struct {
	namespaces, kinds []string
	prefix            string
	typed             bool
}

// object is a Nomad object on its way into a program.
type object struct {
	upstream.Listed
	kind *kind
	// resource is the Terraform name of its resource.
	resource string
	key      objectKey
	// leftOut is the reason why it is not in the program.
	leftOut string
	// notes are what its reader had to say.
	notes []string

	inputs map[string]any
	// job is set for a job, in place of inputs.
	job   upstream.JobDeclaration
	reads []outsideRead
}

// survey reads a cluster.
type survey struct {
	inventory upstream.Inventory
	selection
	// stacks are those whose objects are left out.
	stacks   []storedStack
	progress func(line string)
}

// find returns every selected object that none of the stacks manages, in the order of a program. It reads lists only.
func (s survey) find(ctx context.Context) (all []*object, warnings []string, err error) {
	s.progress("reading the cluster at " + s.inventory.Address())
	if err := s.checkNamespaces(ctx); err != nil {
		return nil, nil, err
	}
	for _, k := range kinds() {
		objects, err := s.list(ctx, k)
		if err != nil {
			return nil, nil, err
		}
		all = append(all, objects...)
	}
	excluded, err := findExclusion(ctx, s.inventory, s.stacks)
	if err != nil {
		return nil, nil, err
	}
	all, err = excluded.apply(all)
	return all, excluded.warnings, err
}

// checkNamespaces is needed because Nomad lists a namespace that does not exist as an empty one.
func (s survey) checkNamespaces(ctx context.Context) error {
	for _, name := range s.namespaces {
		if _, err := s.inventory.Import(ctx, namespaceResource, name); upstream.IsNotFound(err) {
			return fmt.Errorf("the cluster has no namespace %q; `nomad namespace list` shows those that it has", name)
		}
	}
	return nil
}

// wants keeps what all namespaces share out of the project of some, or two such projects would both own it.
func (s survey) wants(k *kind) bool {
	if len(s.kinds) > 0 {
		return slices.Contains(s.kinds, k.flag)
	}
	return len(s.namespaces) == 0 || k.flag == namespaceKind || s.inventory.Namespaced(k.resources[0])
}

func (s survey) list(ctx context.Context, k *kind) (objects []*object, err error) {
	if !s.wants(k) {
		return nil, nil
	}
	namespaces := []string{""}
	if len(s.namespaces) > 0 && s.inventory.Namespaced(k.resources[0]) {
		namespaces = s.namespaces
	}
	for _, namespace := range namespaces {
		found, err := s.listIn(ctx, k, namespace)
		switch unseen := (&object{Listed: upstream.Listed{Name: "*", Namespace: namespace}, kind: k}); {
		case upstream.IsForbidden(err):
			unseen.leftOut, found = unlistable, []*object{unseen}
		case upstream.IsUnsupported(err) && len(s.kinds) == 0:
		case err != nil:
			return nil, fmt.Errorf("cannot list the kind %s: %w", k.flag, err)
		}
		objects = append(objects, found...)
	}
	slices.SortStableFunc(objects, func(a, b *object) int {
		return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
	})
	return objects, nil
}

func (s survey) listIn(ctx context.Context, k *kind, namespace string) (objects []*object, err error) {
	for _, resource := range k.resources {
		found, err := s.inventory.List(ctx, resource, upstream.Filter{Namespace: namespace, Prefix: s.prefix})
		if err != nil {
			return nil, err
		}
		for _, listed := range found {
			if k.flag != namespaceKind || len(s.namespaces) == 0 || slices.Contains(s.namespaces, listed.Name) {
				objects = append(objects, &object{
					Listed: listed, kind: k, resource: resource, key: keyOf(s.inventory, resource, listed.ID), leftOut: reasonToLeave(k, listed),
				})
			}
		}
	}
	return objects, nil
}

func reasonToLeave(k *kind, listed upstream.Listed) string {
	switch {
	case k.flag == tokenKind:
		return "a token is a secret, and cannot be made again"
	case listed.BuiltIn:
		return "built in"
	case listed.Finished && listed.Unfit == "":
		return "a batch job that has finished; once Nomad collects it, a stack would run it again"
	}
	return listed.Unfit
}

func adopted(objects []*object) []*object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *object) bool { return o.leftOut != "" })
}

// readAll reads the objects that are not left out.
func (s survey) readAll(ctx context.Context, objects []*object) error {
	for _, k := range kinds() {
		ofKind := slices.DeleteFunc(adopted(objects), func(o *object) bool { return o.kind.flag != k.flag })
		if err := s.readKind(ctx, k, ofKind); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s survey) readKind(ctx context.Context, k *kind, objects []*object) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readers)
	for i, o := range objects {
		if ctx.Err() == nil && i%progressStep == 0 {
			s.progress(fmt.Sprintf("reading %s: %d to %d of %d", k.flag, i+1, min(i+progressStep, len(objects)), len(objects)))
		}
		group.Go(func() error {
			switch err := s.read(ctx, o); {
			case upstream.IsForbidden(err):
				o.leftOut = forbidden
			case upstream.IsNotFound(err):
				o.leftOut = "deleted while the command ran"
			case err != nil:
				return fmt.Errorf("cannot read the %s %q: %w", k.flag, o.ID, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (s survey) read(ctx context.Context, o *object) (err error) {
	h := host.From(ctx)
	h.Reporter = notebook{o}
	ctx = host.With(ctx, h)
	if o.kind.flag == jobKind {
		if o.job, err = s.inventory.DeclareJob(ctx, o.ID, s.typed); err == nil {
			// The whole jobs of a large cluster are not worth keeping.
			o.reads, o.job.Live = outsideReads(o.job.Live), nil
		}
		return err
	}
	state, err := s.inventory.Import(ctx, o.resource, o.ID)
	if err != nil {
		return err
	}
	if _, hasItems := state.GetOk("items"); o.kind.flag == variableKind && !hasItems {
		// Nomad takes a variable without items only as a lock, and keeps it after the release.
		o.leftOut = "used as a lock"
	}
	o.inputs = inputsOf(s.inventory.Attributes(o.resource), state.Get)
	dropFilledIn(o.inputs, o.kind.filledIn)
	return nil
}

// notebook keeps the warnings about an object for the report.
type notebook struct{ *object }

func (n notebook) Warn(message string) { n.notes = append(n.notes, message) }
func (notebook) Status(string)         {}
func (notebook) Info(string)           {}
func (notebook) Explain(string)        {}
