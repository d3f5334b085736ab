package client

import "fmt"

type costly struct{ work, remedy string }

// Costly marks a request that can itself keep the agent busy without end. If it times out, that is
// its own fault and no outage, and it is not sent again: the agent is still at work on the first.
// work is what Nomad does, such as "parse the job".
func Costly(work, remedy string) Option {
	return func(r *request) { r.costly = &costly{work, remedy} }
}

func (c *Client) tookTooLong(request *costly) *Error {
	return &Error{
		cause:  fmt.Sprintf("Nomad did not %s within %s, the requestTimeout setting", request.work, c.settings.RequestTimeout),
		remedy: request.remedy,
	}
}
