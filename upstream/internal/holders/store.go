package holders

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

// reserved starts the path of each variable that the provider keeps for itself.
const reserved = "pulumi-nomad/"

// maxConflicts bounds how often a record is read again because another holder was faster.
const maxConflicts = 50

// Object is a Nomad object that can have a record.
type Object struct {
	host.Object
	// Kind names it in messages and in the record's path, and so never changes.
	Kind string
	// Path is where Nomad serves it.
	Path string
	// Federated objects are shared by all regions. Variables are not, so each region gets a record.
	Federated bool
}

func (o Object) String() string { return fmt.Sprintf("the %s %q", o.Kind, o.ID) }

func (o Object) folder() string {
	return reserved + "holders/" + strings.ToLower(strings.ReplaceAll(o.Kind, " ", "-")) + "/"
}

// recordPath has a digest, as a path allows fewer characters than an ID.
func (o Object) recordPath() string {
	sum := sha256.Sum256([]byte(o.ID))
	return fmt.Sprintf("%s%x", o.folder(), sum[:16])
}

// home is the record's namespace. A team's token may have rights in no other than the object's.
func (o Object) home() string { return cmp.Or(o.Namespace, api.DefaultNamespace) }

func (o Object) scope(more ...client.Option) []client.Option {
	return append(more, client.Namespace(o.home()), client.Region(o.Region))
}

// createIndex is 0 for an object that is gone.
func (o Object) createIndex(ctx context.Context, c *client.Client) (uint64, error) {
	var live struct{ CreateIndex uint64 }
	err := c.Get(ctx, o.Path, &live, o.scope()...)
	if client.IsNotFound(err) {
		return 0, nil
	}
	return live.CreateIndex, err
}

// stored is a record with the index for its check-and-set, which is 0 if Nomad has none.
type stored struct {
	record
	index uint64
}

func (o Object) load(ctx context.Context, c *client.Client) (stored, error) {
	var variable api.Variable
	if err := c.Get(ctx, "/v1/var/"+o.recordPath(), &variable, o.scope()...); client.IsNotFound(err) {
		return stored{}, nil
	} else if err != nil {
		return stored{}, err
	}
	found := stored{index: variable.ModifyIndex}
	if json.Unmarshal([]byte(variable.Items["holders"]), &found.record) != nil {
		return stored{}, fmt.Errorf("the variable %s in namespace %q should list who manages %s, but holds something else; "+
			"if no other stack does, remove it with `nomad var purge`", o.recordPath(), o.home(), o)
	}
	return found, nil
}

// change applies edit to the record, and again for as long as somebody else changes it in between.
func (o Object) change(ctx context.Context, c *client.Client, now stored, edit func(record) record) (stored, error) {
	for conflicts := 0; ; conflicts++ {
		next := edit(now.record)
		if reflect.DeepEqual(next, now.record) {
			return now, nil
		}
		text, _ := json.Marshal(next) // It holds plain values.
		variable := api.Variable{Namespace: o.home(), Path: o.recordPath(), Items: api.VariableItems{"object": o.String(), "holders": string(text)}}
		err := c.Put(ctx, "/v1/var/"+variable.Path, variable, &variable, o.scope(ifStill(now.index))...)
		if !client.HasStatus(err, http.StatusConflict) || conflicts == maxConflicts {
			return stored{next, variable.ModifyIndex}, err
		}
		if now, err = o.load(ctx, c); err != nil {
			return now, err
		}
	}
}

// remove leaves a record that has changed since it was read.
func (o Object) remove(ctx context.Context, c *client.Client, seen stored) error {
	if seen.index == 0 {
		return nil
	}
	if err := c.Delete(ctx, "/v1/var/"+o.recordPath(), nil, o.scope(ifStill(seen.index))...); !client.HasStatus(err, http.StatusConflict) {
		return err
	}
	return nil
}

func ifStill(index uint64) client.Option { return client.Param("cas", strconv.FormatUint(index, 10)) }

// regions returns those of a cluster that has several.
func regions(ctx context.Context, c *client.Client) ([]string, error) {
	all, err := c.Regions(ctx)
	if len(all) < 2 {
		return nil, err
	}
	return all, err
}

// Sweep removes the records of a namespace that is to be deleted, as Nomad deletes none that has
// variables. It tells whether it has removed any, and leaves them where there are other variables too.
func Sweep(ctx context.Context, c *client.Client, namespace string) (swept bool, err error) {
	all, err := regions(ctx, c)
	if err != nil {
		return false, err
	}
	if all == nil {
		all = []string{""}
	}
	records := map[string][]api.VariableMetadata{}
	for _, region := range all {
		if records[region], err = client.List[api.VariableMetadata](ctx, c, "/v1/vars", client.Namespace(namespace), client.Region(region)); err != nil {
			return false, err
		}
		for _, variable := range records[region] {
			if !IsReserved(variable.Path) {
				return false, nil
			}
		}
	}
	for region, variables := range records {
		for _, variable := range variables {
			if err := c.Delete(ctx, "/v1/var/"+variable.Path, nil, client.Namespace(namespace), client.Region(region)); err != nil {
				return swept, err
			}
			swept = true
		}
	}
	return swept, nil
}

// IsReserved tells the provider's own variables from a user's, by their path.
func IsReserved(path string) bool { return strings.HasPrefix(path, reserved) }
