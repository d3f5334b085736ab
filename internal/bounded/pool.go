package bounded

import (
	"runtime"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// maxChildren caps the memory that a pool's calls of one task can hold together.
const maxChildren = 4

// Pool keeps children until this process ends, as starting one costs far more than a usual call.
// The zero value is ready, and safe for concurrent use.
type Pool struct{ byArgument sync.Map }

// children are those of one task.
type children struct {
	argument string
	turns    chan struct{}
	idle     chan *child
}

// containerMemory is the limit of this process's container in bytes, or 0 if it has none.
func containerMemory() int64 {
	limit, err := memlimit.FromCgroup()
	if err != nil {
		return 0
	}
	return int64(limit)
}

// mostChildren leaves half of a container's memory to the CLI, the program and the plugins.
func mostChildren(cores int, container, perChild int64) int {
	most := min(cores, maxChildren)
	if container == 0 {
		return most
	}
	return max(1, min(most, int(container/2/perChild)))
}

func (p *Pool) of(argument string, limits Limits) *children {
	if found, ok := p.byArgument.Load(argument); ok {
		return found.(*children)
	}
	most := mostChildren(runtime.GOMAXPROCS(0), containerMemory(), limits.Memory)
	found, _ := p.byArgument.LoadOrStore(argument, &children{argument, make(chan struct{}, most), make(chan *child, most)})
	return found.(*children)
}

func (all *children) idleOrNew() (*child, error) {
	for {
		select {
		case c := <-all.idle:
			if c.running() {
				return c, nil
			}
			c.end()
		default:
			return startChild(all.argument)
		}
	}
}
