package server

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/emptypb"
)

func TestReplaceFlagsAreReadInBothForms(t *testing.T) {
	assert.Equal(t, []string{"urn:a=1", "urn:b", "urn:c"},
		replaceFlags([]string{"pulumi", "up", "--replace", "urn:a=1", "--target", "urn:x", "--replace=urn:b", "--target-replace", "urn:c"}))
}

func TestClaimsAreSharedThroughPrivateFoldersWithRandomNames(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	one, other := newLedger(nil), newLedger(nil)
	require.NoError(t, one.add(claim{Object: "o", URN: "a"}))
	require.NoError(t, other.add(claim{Object: "o", URN: "b"}))
	assert.NotEqual(t, one.dir, other.dir)
	info, err := os.Stat(one.dir)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())

	claims, err := one.on("o")
	require.NoError(t, err)
	assert.Len(t, claims, 2)
	require.NoError(t, other.withdraw("b"))
	claims, err = other.on("o")
	require.NoError(t, err)
	assert.Equal(t, []claim{{Object: "o", URN: "a"}}, claims)

	one.close()
	other.close()
	litter, _ := filepath.Glob(filepath.Join(os.TempDir(), "*"))
	assert.Empty(t, litter)
}

func TestCtrlCDropsNoClaim(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	s := &server{ResourceProviderServer: cancellable{}, session: newSession(nil), ownership: newOwnership(nil, nil)}
	require.NoError(t, s.ownership.ledger.add(claim{Object: "o", URN: "a"}))
	_, err := s.Cancel(t.Context(), nil)
	require.NoError(t, err)
	claims, err := newLedger(nil).on("o")
	require.NoError(t, err)
	assert.Len(t, claims, 1)
}

type cancellable struct{ rpc.ResourceProviderServer }

func (cancellable) Cancel(context.Context, *emptypb.Empty) (*emptypb.Empty, error) { return nil, nil }
