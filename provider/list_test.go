package provider

import (
	"testing"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream"
)

func listOf(ids string) (objects []upstream.Listed) {
	for _, id := range ids {
		objects = append(objects, upstream.Listed{ID: string(id)})
	}
	return objects
}

func TestPagesKeepToTheirSizeAndTogetherToTheLimit(t *testing.T) {
	for _, c := range []struct {
		limit, size int64
		want        []string
	}{
		{0, 0, []string{"abcde"}},
		{0, 2, []string{"ab", "cd", "e"}},
		{0, 5, []string{"abcde"}},
		{3, 0, []string{"abc"}},
		{3, 2, []string{"ab", "c"}},
		{4, 2, []string{"ab", "cd"}},
		{9, 4, []string{"abcd", "e"}},
	} {
		req := &rpc.ListRequest{Limit: c.limit, PageSize: c.size}
		for i, want := range c.want {
			part, next, err := page(listOf("abcde"), req)
			require.NoError(t, err)
			require.Equal(t, listOf(want), part, c)
			require.Equal(t, i == len(c.want)-1, next == "", c)
			req.ContinuationToken = next
		}
	}
}

func TestAPageFollowsTheLastOneAlthoughObjectsHaveGone(t *testing.T) {
	_, next, err := page(listOf("abcde"), &rpc.ListRequest{PageSize: 2})
	require.NoError(t, err)
	part, _, err := page(listOf("bde"), &rpc.ListRequest{PageSize: 2, ContinuationToken: next})
	require.NoError(t, err)
	require.Equal(t, listOf("de"), part)

	_, _, err = page(listOf("ab"), &rpc.ListRequest{ContinuationToken: "-1:a"})
	require.ErrorContains(t, err, "not one that List has given")
}
