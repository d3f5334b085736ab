package server

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// anyName stands for the name of an object that depends on a resource which has failed.
const anyName = ""

// serveIntents saves the object of a renamed resource whose create was skipped or refused, as under
// --continue-on-error. The engine has then checked the resource, or else previews the step that it skips,
// and either call claims the object by its name.
//
// The old resource's delete then fails. The update has failed anyway, and a delete that only left the
// object alone would leave it in no state at all.
func (s *ownership) serveIntents(ctx context.Context, c call, next handler) (result, error) {
	if c.Names == nil {
		return next(ctx, c)
	}
	var err error
	switch {
	case c.method == remove:
		err = s.refuseIfDeclared(c)
	case c.method == create && !c.preview:
		// A replacement that deletes first can run beside this create.
		err = s.intents.withdraw(c.urn)
	}
	if err != nil {
		return result{}, err
	}
	r, err := next(ctx, c)
	switch _, checked := s.declared.Load(c.urn); {
	case c.preview && !checked:
		// The engine ignores the error of this preview.
		_ = s.intend(c, c.inputs)
	case c.method == check && len(c.oldInputs) == 0 && err == nil:
		// Only a check that leads to a create has no old inputs.
		err = s.intend(c, r.inputs)
	case c.method == create && !c.preview && err != nil && r.state == nil:
		_ = s.intend(c, c.inputs) // It has worked at the check, and the create's error matters more.
	}
	return r, err
}

func namesIn(c call, properties resource.PropertyMap) []string {
	plain := resource.NewProperty(revealed(properties))
	return slices.DeleteFunc(c.Names(func(property string) string {
		path, _ := resource.ParsePropertyPath(property)
		value, _ := path.Get(plain)
		text, _ := value.V.(string)
		return text
	}), func(name string) bool { return name == "" })
}

func (s *ownership) intend(c call, inputs resource.PropertyMap) error {
	names := namesIn(c, inputs)
	if inputs.ContainsUnknowns() {
		names = []string{anyName}
	}
	for _, name := range names {
		if err := s.intents.add(claim{Object: digest("intent", c.kind, name), URN: c.urn}); err != nil {
			return err
		}
	}
	return nil
}

func (s *ownership) refuseIfDeclared(c call) error {
	// A resource that the program still declares is being replaced, by a step that comes first or has succeeded.
	if _, declared := s.declared.Load(c.urn); declared {
		return nil
	}
	for _, name := range append(namesIn(c, c.state), c.id, anyName) {
		intents, err := s.intents.on(digest("intent", c.kind, name))
		if err != nil {
			return err
		}
		// Under an alias, the resource that is deleted first has another URN than its replacement.
		intents = slices.DeleteFunc(intents, func(intent claim) bool { return intent.URN == c.urn || s.succeeds(intent.URN, c) })
		if len(intents) > 0 {
			return fmt.Errorf("%q stays in Nomad and in the state: the resource %q, which was not created, may stand for the same object. "+
				"The next update in which that succeeds finishes this step", c.id, intents[0].URN.Name())
		}
	}
	return nil
}

// succeeds tells whether a URN has stood for the object of a call.
func (s *ownership) succeeds(urn resource.URN, c call) bool {
	past, ok := s.past.Load(urn)
	return ok && past.(pastResource).object == objectOf(c.id, c.state)
}
