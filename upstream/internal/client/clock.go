package client

import (
	"net/http"
	"time"
)

// clockTolerance is above the error of a Date header, which has whole seconds and takes time to arrive.
const clockTolerance = 5 * time.Second

// Now returns the time by the cluster's clock, as of its latest reply. Ours may be minutes off.
func (c *Client) Now() time.Time { return time.Now().Add(time.Duration(c.clockAhead.Load())) }

func (c *Client) noteClock(reply http.Header) {
	date, err := http.ParseTime(reply.Get("Date"))
	if err != nil {
		return
	}
	ahead := time.Until(date)
	if ahead.Abs() < clockTolerance {
		ahead = 0
	}
	c.clockAhead.Store(int64(ahead))
}
