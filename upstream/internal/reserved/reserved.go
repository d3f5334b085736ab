// Package reserved reads and edits the variables that the provider keeps in Nomad for itself.
package reserved

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

const (
	// Prefix starts the path of each.
	Prefix = "pulumi-nomad/"
	// conflictPause is the longest pause before a write that lost a race is tried again.
	conflictPause = 100 * time.Millisecond
)

// Is tells the provider's own variables from a user's, by their path.
func Is(path string) bool { return strings.HasPrefix(path, Prefix) }

// Rule returns what a token's policy needs for them.
func Rule(namespace string) string {
	return fmt.Sprintf(`namespace %q { variables { path "%s*" { capabilities = ["read", "write", "destroy"] } } }`, namespace, Prefix)
}

// Variable holds a T as JSON, and exists only while that is not the zero value.
type Variable[T any] struct {
	Client                  *client.Client
	Namespace, Region, Path string
	// Item is the key of the JSON. About, if set, tells people which object it is about.
	Item, About string
}

// Read returns the value, and the index for a check-and-set.
func (v Variable[T]) Read(ctx context.Context) (value T, index uint64, err error) {
	var stored api.Variable
	err = v.Client.Get(ctx, "/v1/var/"+v.Path, &stored, client.Namespace(v.Namespace), client.Region(v.Region))
	if client.IsNotFound(err) {
		return value, 0, nil
	}
	if err == nil && json.Unmarshal([]byte(stored.Items[v.Item]), &value) != nil {
		err = fmt.Errorf("the variable %s in namespace %q holds something that this provider did not write; "+
			"remove it with `nomad var purge`", v.Path, v.Namespace)
	}
	return value, stored.ModifyIndex, err
}

// Edit stores what change makes of the value. It calls change again if somebody else was faster, or if a
// reply was lost, so change may meet its own result.
func (v Variable[T]) Edit(ctx context.Context, change func(T) T) error {
	for {
		value, index, err := v.Read(ctx)
		if err != nil {
			return err
		}
		before := encode(value)
		after := encode(change(value))
		if bytes.Equal(before, after) {
			return nil
		}
		if err := v.write(ctx, after, index); !client.HasStatus(err, http.StatusConflict) {
			return err
		}
		if err := client.Sleep(ctx, rand.N(conflictPause)); err != nil {
			return err
		}
	}
}

func (v Variable[T]) write(ctx context.Context, text []byte, index uint64) error {
	options := []client.Option{client.Namespace(v.Namespace), client.Region(v.Region), client.Param("cas", strconv.FormatUint(index, 10))}
	if bytes.Equal(text, encode(*new(T))) {
		return v.Client.Delete(ctx, "/v1/var/"+v.Path, nil, options...)
	}
	items := api.VariableItems{v.Item: string(text)}
	if v.About != "" {
		items["object"] = v.About
	}
	return v.Client.Put(ctx, "/v1/var/"+v.Path, api.Variable{Items: items}, nil, options...)
}

func encode(value any) []byte {
	text, _ := json.Marshal(value) // It holds plain values.
	return text
}

// Sweep removes those of a namespace that is to be deleted, as Nomad deletes none that has variables. It
// tells whether it has removed any, and leaves them where there are other variables too.
func Sweep(ctx context.Context, c *client.Client, namespace string) (swept bool, _ error) {
	regions, err := c.Regions(ctx)
	if err != nil {
		return false, err
	}
	var found [][2]string
	for _, region := range regions {
		variables, err := client.List[api.VariableMetadata](ctx, c, "/v1/vars", client.Namespace(namespace), client.Region(region))
		if err != nil {
			return false, err
		}
		for _, variable := range variables {
			if !Is(variable.Path) {
				return false, nil
			}
			found = append(found, [2]string{region, variable.Path})
		}
	}
	for _, at := range found {
		if err := c.Delete(ctx, "/v1/var/"+at[1], nil, client.Namespace(namespace), client.Region(at[0])); err != nil {
			return false, err
		}
	}
	return len(found) > 0, nil
}
