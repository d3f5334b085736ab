package client

import (
	"io"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// Nomad's limit on connections is for an address, so it is shared with the stack's other providers,
// each a process of its own, and with any other program on the machine. They cannot ask each other
// how many they hold, so each gives way once Nomad has turned it away.
const (
	// crowdedConnections is what a client keeps after the first refusal. Later ones halve it.
	crowdedConnections = 8
	fewestConnections  = 2
	// giveWayEvery lets other clients give way too, before this one does so again.
	giveWayEvery = 5 * time.Second
)

// sharedConnections limits the requests in flight, and with them the connections.
type sharedConnections struct {
	transport *http.Transport
	// room has maxConnections units. A request takes more of them as the limit falls.
	room *semaphore.Weighted

	mu       sync.Mutex
	limit    int64
	inFlight int
	gaveWay  time.Time
}

func shareConnections(transport *http.Transport) *sharedConnections {
	return &sharedConnections{transport: transport, room: semaphore.NewWeighted(maxConnections), limit: maxConnections}
}

func (s *sharedConnections) RoundTrip(req *http.Request) (*http.Response, error) {
	units := maxConnections / s.currentLimit()
	if err := s.room.Acquire(req.Context(), units); err != nil {
		return nil, err
	}
	// Blocking queries follow each other without a pause, and would keep their connections for good:
	// this client would never be turned away, and the others always. So all but a few must connect anew.
	if s.count(+1) > crowdedConnections && req.URL.Query().Has("index") {
		req = req.Clone(req.Context())
		req.Close = true
	}
	release := sync.OnceFunc(func() {
		s.count(-1)
		s.room.Release(units)
	})
	resp, err := s.transport.RoundTrip(req)
	if err != nil {
		release()
		return nil, err
	}
	if resp.StatusCode == http.StatusTooManyRequests {
		s.giveWay()
	}
	resp.Body = releasingBody{resp.Body, release}
	return resp, nil
}

func (s *sharedConnections) currentLimit() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.limit
}

func (s *sharedConnections) count(change int) (inFlight int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inFlight += change
	return s.inFlight
}

// giveWay lowers the limit for as long as the client lives, which is one command.
func (s *sharedConnections) giveWay() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.gaveWay) >= giveWayEvery {
		s.limit, s.gaveWay = max(min(s.limit/2, crowdedConnections), fewestConnections), time.Now()
		s.transport.CloseIdleConnections()
	}
}

type releasingBody struct {
	io.ReadCloser
	release func()
}

func (b releasingBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

// blockingSlots is nil once the client has given way: it has no connection to spare, so watchers poll.
func (c *Client) blockingSlots() chan<- struct{} {
	if shared, ok := c.http.Transport.(*sharedConnections); ok && shared.currentLimit() < maxConnections {
		return nil
	}
	return c.blocking
}
