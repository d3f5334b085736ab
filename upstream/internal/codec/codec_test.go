package codec_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/codec"
)

type limits struct {
	TTL   string `tf:"ttl"`
	Bytes int64  `tf:"bytes"`
}

type labelled struct {
	Labels map[string]string `tf:"labels"`
}

type model struct {
	labelled
	Tags   []string `tf:"tags"`
	Limits *limits  `tf:"limits"`
	Pool   string   `tf:"pool"`
}

var attributes = attr.Schema{
	"labels": attr.StringMap(""),
	"tags":   attr.StringSet(""),
	"pool":   attr.String("", attr.OptionalComputed),
	"limits": attr.Block("", attr.Schema{"ttl": attr.Duration(""), "bytes": attr.Int("")}),
}

func TestRoundTripKeepsTheUsersSpelling(t *testing.T) {
	d := (&schema.Resource{Schema: attributes}).Data(nil)
	stored := model{labelled{map[string]string{"a.b": "c"}}, []string{"x"}, &limits{"1h", 1 << 40}, "gpu"}
	require.NoError(t, codec.Encode(d, attributes, stored))
	require.NoError(t, codec.Encode(d, attributes, model{stored.labelled, stored.Tags, &limits{"1h0m0s", 1 << 40}, "gpu"}))
	assert.Equal(t, stored, codec.Decode[model](d))

	require.NoError(t, codec.Encode(d, attributes, model{Limits: &limits{TTL: "2h0m0s"}}))
	assert.Equal(t, model{Limits: &limits{TTL: "2h0m0s"}}, codec.Decode[model](d))
}

func TestDifferences(t *testing.T) {
	want := model{Tags: []string{"a", "b"}, Limits: &limits{TTL: "1h"}}
	assert.Empty(t, codec.Differences(attributes, want, model{Tags: []string{"b", "a"}, Limits: &limits{TTL: "60m"}, Pool: "chosen"}))
	assert.Equal(t, []string{"labels", "limits", "tags"},
		codec.Differences(attributes, want, model{labelled{map[string]string{"k": "v"}}, []string{"a"}, &limits{TTL: "2h"}, ""}))
}

func TestCoversFindsAForgottenAttribute(t *testing.T) {
	require.NoError(t, codec.Covers[model](attributes))
	require.ErrorContains(t, codec.Covers[model](attr.Schema{"limits": attr.Block("", attr.Schema{"cpu": attr.Int("")})}), "cpu")
}
