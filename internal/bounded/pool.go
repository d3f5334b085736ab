package bounded

import (
	"runtime"
	"sync"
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

func (p *Pool) of(argument string) *children {
	most := min(runtime.GOMAXPROCS(0), maxChildren)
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
