package crud

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
)

const (
	firstPause   = 100 * time.Millisecond
	longestPause = time.Second
)

// Await repeats check until it fails, or names nothing more to wait for. What it names completes
// "waiting for", in the status line and in the error of a wait that is cut short.
func Await(ctx context.Context, check func() (waitingFor string, err error)) error {
	var last string
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		waitingFor, err := check()
		if err == nil && waitingFor != "" {
			if waitingFor != last {
				last = waitingFor
				host.From(ctx).Status("waiting for " + last)
			}
			if err = client.Sleep(ctx, pause); err == nil {
				continue
			}
		}
		if err != nil && ctx.Err() != nil && last != "" {
			return fmt.Errorf("%w while waiting for %s", err, last)
		}
		return err
	}
}

// HasEnded tells whether an allocation with the given client status runs no more tasks.
func HasEnded(clientStatus string) bool {
	return clientStatus == api.AllocClientStatusComplete || clientStatus == api.AllocClientStatusFailed ||
		clientStatus == api.AllocClientStatusLost
}
