package server

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// planning is a call's host.Planner. The layers read from it what the resource has reported.
type planning struct {
	call          call
	keepsIdentity bool
	// revision is set once the resource has called itself up to date.
	revision *string
}

func (p *planning) Previewing() bool { return p.call.preview }

func (p *planning) Updating() bool { return p.call.method == update }

func (p *planning) IgnoredChanges() [][]string {
	var paths [][]string
	for _, text := range p.call.ignoreChanges {
		// The engine has refused any that does not parse.
		parsed, _ := resource.ParsePropertyPath(text)
		path := make([]string, len(parsed))
		for i, step := range parsed {
			path[i] = fmt.Sprint(step)
		}
		paths = append(paths, path)
	}
	return paths
}

func (p *planning) KeepsIdentity() { p.keepsIdentity = true }

func (p *planning) UpToDate(revision string) { p.revision = &revision }
