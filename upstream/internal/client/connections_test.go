package client

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/internal/sandbox"
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

// Together, the watchers want 160 connections of an agent that allows 100.
func TestClientsThatWatchOneAgentLeaveRoomForEachOther(t *testing.T) {
	t.Parallel()
	cluster := harness.Start(t, sandbox.AgentConfig{Role: sandbox.Server})
	var watchers sync.WaitGroup
	done := make(chan struct{})
	var clients []*Client
	var rounds sync.WaitGroup
	for range 4 {
		c, err := New(Settings{Address: cluster.Address, Token: cluster.Token, RetryTimeout: time.Minute, RequestTimeout: time.Minute})
		require.NoError(t, err)
		clients = append(clients, c)
		for range maxBlockingQueries {
			rounds.Add(1)
			served := sync.OnceFunc(rounds.Done)
			watchers.Go(func() {
				defer served()
				// No watcher leaves before all have been served, so none is let in by another's leaving.
				for round, index := 0, uint64(1<<40); round < 600; round++ {
					if _, err := c.Watch(t.Context(), "/v1/jobs", index, nil, Wait(time.Second)); !assert.NoError(t, err) {
						return
					}
					if round == 2 {
						served()
					}
					select {
					case <-done:
						return
					default:
					}
				}
			})
		}
	}
	rounds.Wait()
	close(done)
	watchers.Wait()

	polling := 0
	for _, c := range clients {
		if c.blockingSlots() == nil {
			polling++
		}
	}
	require.Positive(t, polling, "the agent turned no client away")
}

func TestAClientGivesWayInSteps(t *testing.T) {
	c, err := New(Settings{Address: "unix:///nonexistent"})
	require.NoError(t, err)
	shared := c.http.Transport.(*sharedConnections)
	require.NotNil(t, c.blockingSlots())
	for _, want := range []int64{8, 4, 2, 2} {
		shared.gaveWay = time.Time{}
		shared.giveWay()
		require.Equal(t, want, shared.currentLimit())
		shared.gaveWay = time.Now().Add(time.Hour)
		shared.giveWay()
		require.Equal(t, want, shared.currentLimit(), "the refusals of one moment count once")
	}
	require.Nil(t, c.blockingSlots())
}
