// Package worker renders packs in a child process, under a cap on memory and time. It imports
// nothing of Pulumi's, so that the child starts to serve before Go has initialised all that.
package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/puluminomad/pulumi-nomad/internal/bounded"
	"github.com/puluminomad/pulumi-nomad/provider/pack/render"
)

var task = bounded.New("pack", bounded.Limits{Memory: 512 << 20, CPU: 5 * time.Second}, render.Render)

func init() { task.Serve() }

// Render is render.Render, with an error for a pack that passes a cap.
func Render(ctx context.Context, pool *bounded.Pool, request render.Request) (*render.Result, error) {
	result, err := task.Run(ctx, pool, request)
	exceeded, ok := errors.AsType[*bounded.Exceeded](err)
	switch {
	case errors.Is(err, context.Canceled):
		return nil, errors.New("interrupted while rendering the pack")
	case !ok:
		return result, err
	case exceeded.Mark == "":
		return nil, fmt.Errorf("reading the pack and its variables %w, which is the limit", err)
	}
	return nil, fmt.Errorf("%s %w, which is the limit for a pack. Look for a huge count in `until`, `repeat` or `range`", exceeded.Mark, err)
}
