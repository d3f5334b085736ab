package gitsource

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"
	"github.com/stretchr/testify/require"
)

type objects struct {
	*memory.Storage
	t *testing.T
}

func (o objects) add(encode func(plumbing.EncodedObject) error) plumbing.Hash {
	encoded := o.NewEncodedObject()
	require.NoError(o.t, encode(encoded))
	hash, err := o.SetEncodedObject(encoded)
	require.NoError(o.t, err)
	return hash
}

func (o objects) file(name string, mode filemode.FileMode, content string, size int64) object.TreeEntry {
	return object.TreeEntry{Name: name, Mode: mode, Hash: o.add(func(blob plumbing.EncodedObject) error {
		blob.SetType(plumbing.BlobObject)
		_, err := blob.(*plumbing.MemoryObject).Write([]byte(content))
		blob.Hash()
		blob.SetSize(max(size, blob.Size()))
		return err
	})}
}

func (o objects) folder(name string, entries ...object.TreeEntry) object.TreeEntry {
	return object.TreeEntry{Name: name, Mode: filemode.Dir, Hash: o.add((&object.Tree{Entries: entries}).Encode)}
}

func (o objects) extract(entries ...object.TreeEntry) error {
	commit, err := object.GetCommit(o, o.add((&object.Commit{TreeHash: o.folder("", entries...).Hash}).Encode))
	require.NoError(o.t, err)
	return extract(commit, ".", o.t.TempDir())
}

func TestExtractingStaysInItsFolderAndWithinItsLimits(t *testing.T) {
	o, outside := objects{memory.NewStorage(), t}, t.TempDir()
	link := o.file("a", filemode.Symlink, filepath.Join(outside, "written"), 0)
	require.NoError(t, o.extract(link))
	require.Error(t, o.extract(link, o.file("a", filemode.Regular, "through the link", 0)))
	written, err := os.ReadDir(outside)
	require.NoError(t, err)
	require.Empty(t, written)

	require.ErrorContains(t, o.extract(o.file("a", filemode.Regular, "claims to be large", 1<<30)), "larger than 128 MiB")
}
