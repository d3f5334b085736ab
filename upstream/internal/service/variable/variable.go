// Package variable manages and reads variables.
package variable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/facts"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/ownership"
)

// Service returns the package's resource and data sources.
func Service() crud.Service {
	return crud.Service{
		Resources:   map[string]crud.Definition{"nomad_variable": resource()},
		DataSources: map[string]*schema.Resource{"nomad_variable": lookup(), "nomad_variables": list()},
	}
}

const kind = "variable"

func attributes() attr.Schema {
	oneSource := attr.ExactlyOneOf("items", "items_wo")
	return attr.Schema{
		"path": attr.String("The variable's path: up to 128 letters, digits and `-_~/`. A job's tasks can read "+
			"`nomad/jobs/<job ID>`.", attr.Required, attr.Replaces, attr.Check(checkPath),
			attr.Equivalent(func(a, b string) bool { return cleanPath(a) == cleanPath(b) })),
		"namespace": attr.String("The variable's namespace: `default` when unset.",
			attr.Replaces, attr.Name, attr.DefaultText(api.DefaultNamespace)),
		"items": attr.StringMap("All of the variable's keys and values, together at most 64 KiB. Set this or `itemsWo`.",
			attr.Sensitive, oneSource, checkedItems),
		"items_wo": attr.String("The items as a JSON object of strings, which is written and never read back. A change "+
			"is sent only when `itemsWoVersion` changes too. Pulumi still stores it, as a secret input.",
			attr.Sensitive, oneSource, attr.RequiredWith("items_wo_version"), attr.Check(checkItemsJSON),
			func(s *schema.Schema) { s.WriteOnly = true }),
		"items_wo_version": attr.Int("A number to change whenever `itemsWo` is to be written again.", attr.ConflictsWith("items")),
		"modify_index":     modifyIndexAttribute(),
	}
}

func modifyIndexAttribute() *schema.Schema {
	return attr.Int("A number that rises with each write of the variable. Put it in the `triggers` of the jobs that "+
		"read the variable, and they roll when it changes.", attr.Computed)
}

type model struct {
	Path        string            `tf:"path"`
	Namespace   string            `tf:"namespace"`
	Items       map[string]string `tf:"items"`
	ItemsJSON   string            `tf:"items_wo" from:"program"`
	Version     *int              `tf:"items_wo_version"`
	ModifyIndex uint64            `tf:"modify_index"`
}

func (m model) id() string {
	return cleanPath(m.Path) + "@" + cmp.Or(m.Namespace, api.DefaultNamespace)
}

func (m model) items() (map[string]string, error) {
	if m.ItemsJSON == "" {
		return m.Items, checkItems(m.Items)
	}
	return parseItems(m.ItemsJSON)
}

// location is where an ID points.
type location struct{ path, namespace string }

func locate(id string) location {
	path, namespace, _ := crud.SplitID(id)
	return location{cleanPath(path), namespace}
}

func (l location) url() string { return client.Path("/v1/var", strings.Split(l.path, "/")...) }

func (l location) get(ctx context.Context, c *client.Client) (model, error) {
	var live api.Variable
	err := c.Get(ctx, l.url(), &live, client.Namespace(l.namespace))
	return model{Path: l.path, Namespace: l.namespace, Items: live.Items, ModifyIndex: live.ModifyIndex}, err
}

func resource() crud.Definition {
	return crud.Resource[model]{
		Kind:        kind,
		Description: "A variable: keys and values that Nomad stores encrypted, and that tasks read in their templates.",
		Schema:      attributes(),
		Identity:    []string{"path", "namespace"},
		Path:        func(id string) string { return locate(id).url() },
		Existing:    crud.Named(model.id),
		ImportForm:  "<path>@<namespace>, or a bare <path> for the default namespace",
		List:        listVariables(),
		Import: func(_ context.Context, _ *client.Client, importID string, _ *model) (string, error) {
			path, namespace, err := crud.SplitID(importID)
			return model{Path: path, Namespace: namespace}.id(), cmp.Or(err, checkPath(path))
		},
		Read:   read,
		Create: create,
		Update: func(ctx context.Context, c *client.Client, id string, _, want model) error {
			return explainLock(write(ctx, c, locate(id), want))
		},
		Delete:      remove,
		ModifyIndex: func(m *model) *uint64 { return &m.ModifyIndex },
		Plan: func(ctx context.Context, _ *client.Client, d *schema.ResourceDiff) error {
			// A path that is not known reads as empty.
			facts.ExpectVariable(ctx, facts.Namespace(d, "namespace"), cleanPath(d.Get("path").(string)))
			return planModifyIndex(d)
		},
	}.Build()
}

// planModifyIndex makes the index unknown when the variable is to be written.
func planModifyIndex(d *schema.ResourceDiff) error {
	const index = "modify_index"
	if slices.ContainsFunc(d.GetChangedKeysPrefix(""), func(key string) bool { return key != index && key != "items_wo" }) {
		return d.SetNewComputed(index)
	}
	return crud.KeepAbsent(d, index)
}

// read leaves out the items of a write-only variable, which is one that is known and has none. It
// repeats the write-only text only if Nomad holds just that, so that no other variable is adopted.
func read(ctx context.Context, c *client.Client, id string, known model) (model, error) {
	live, err := locate(id).get(ctx, c)
	if known.Path == "" || len(known.Items) > 0 {
		return live, err
	}
	if known.holds(live.Items) {
		live.ItemsJSON = known.ItemsJSON
	}
	live.Items, live.Version = nil, known.Version
	return live, err
}

func (m model) holds(items map[string]string) bool {
	own, err := m.items()
	return err == nil && maps.Equal(own, items)
}

// create writes only if the variable is still absent, as somebody may have made it since it was
// looked for.
func create(ctx context.Context, c *client.Client, want model) (string, error) {
	at := locate(want.id())
	inDoubt := false
	err := write(ctx, c, at, want, client.Param("cas", "0"), client.Landed(func(context.Context) (bool, error) {
		inDoubt = true
		return false, nil
	}))
	if !client.HasStatus(err, http.StatusConflict) {
		return crud.Created(want.id(), err)
	}
	// The conflict can also be with an earlier attempt whose reply was lost.
	if inDoubt {
		if live, err := at.get(ctx, c); err != nil || want.holds(live.Items) {
			return crud.Created(want.id(), err)
		}
	}
	return "", ownership.ErrChanged
}

func remove(ctx context.Context, c *client.Client, id string, known model) error {
	at := locate(id)
	options := []client.Option{client.Namespace(at.namespace)}
	if known.ModifyIndex != 0 {
		options = append(options, client.Param("cas", strconv.FormatUint(known.ModifyIndex, 10)))
	}
	err := c.Delete(ctx, at.url(), nil, options...)
	if client.HasStatus(err, http.StatusConflict) {
		return fmt.Errorf("%w, or %w", ownership.ErrChanged, explainLock(err))
	}
	return err
}

func write(ctx context.Context, c *client.Client, at location, want model, options ...client.Option) error {
	items, err := want.items()
	if err != nil {
		return err
	}
	// Nomad would store a variable in a namespace that does not exist. A token that is limited to
	// variables may not ask.
	switch err := c.Get(ctx, client.Path("/v1/namespace", at.namespace), nil, client.MayBeDenied()); {
	case client.IsNotFound(err):
		return fmt.Errorf("the namespace %q does not exist: create it first, or make the variable depend on it", at.namespace)
	case err != nil && !client.IsForbidden(err):
		return err
	}
	body := api.Variable{Namespace: at.namespace, Path: at.path, Items: items}
	return c.Put(ctx, at.url(), body, nil, append(options, client.Namespace(at.namespace))...)
}

// explainLock words a conflict that is not with a check-and-set.
func explainLock(err error) error {
	if client.HasStatus(err, http.StatusConflict) {
		return errors.New("somebody holds its lock: try again once the lock is released")
	}
	return err
}
