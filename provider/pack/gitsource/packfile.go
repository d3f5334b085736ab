package gitsource

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// maxInMemory is the size of the largest object that is ever held whole: a tree, a commit, or a file
// that git stores as a delta, and the base of that.
const maxInMemory = 16 << 20

// download is a packfile on disk, with an index. go-git's own index takes each object into memory,
// whatever its size. This one leaves out what is too large to be part of a pack.
type download struct {
	reader *packfile.Scanner
	recent *cache.BufferLRU

	byOffset map[int64]*packed
	byHash   map[plumbing.Hash]*packed
}

// packed is an object in a packfile.
type packed struct {
	objectInfo
	offset int64
	// base is set for a delta.
	base *packed
}

func scan(file *os.File) *packfile.Scanner {
	return packfile.NewScanner(io.NewSectionReader(file, 0, math.MaxInt64))
}

func indexDownload(ctx context.Context, file *os.File) (*download, error) {
	d := &download{
		reader: scan(file), recent: cache.NewBufferLRU(maxInMemory),
		byOffset: map[int64]*packed{}, byHash: map[plumbing.Hash]*packed{},
	}
	deltas, err := d.indexWholeObjects(ctx, scan(file))
	if err != nil {
		return nil, err
	}
	// A delta may come before its base. Those that are left at the end build on something too large.
	for before := -1; len(deltas) != before; {
		before = len(deltas)
		var waiting []*packfile.ObjectHeader
		for _, header := range deltas {
			base := d.byOffset[header.OffsetReference]
			if header.Type == plumbing.REFDeltaObject {
				base = d.byHash[header.Reference]
			}
			if base == nil {
				waiting = append(waiting, header)
			} else if err := errors.Join(ctx.Err(), d.indexDelta(header, base)); err != nil {
				return nil, err
			}
		}
		deltas = waiting
	}
	d.recent.Clear()
	return d, nil
}

// indexWholeObjects reads the file once, and returns the headers of the deltas.
func (d *download) indexWholeObjects(ctx context.Context, scanner *packfile.Scanner) (deltas []*packfile.ObjectHeader, err error) {
	_, count, err := scanner.Header()
	if err != nil {
		return nil, err
	}
	for range count {
		header, err := scanner.NextObjectHeader()
		switch {
		case err != nil:
			return nil, err
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case header.Type.IsDelta():
			deltas = append(deltas, header)
		case header.Length <= maxBytes:
			hasher := plumbing.NewHasher(header.Type, header.Length)
			if _, _, err := scanner.NextObject(hasher); err != nil {
				return nil, err
			}
			d.add(hasher.Sum(), &packed{objectInfo: objectInfo{header.Type, header.Length}, offset: header.Offset})
		}
	}
	_, err = scanner.Checksum()
	return deltas, err
}

func (d *download) indexDelta(header *packfile.ObjectHeader, base *packed) error {
	if max(header.Length, base.size) > maxInMemory {
		return nil
	}
	object := &packed{objectInfo: objectInfo{kind: base.kind}, offset: header.Offset, base: base}
	content, err := d.content(object)
	if errors.Is(err, errTooLarge) {
		return nil
	} else if err != nil {
		return err
	}
	object.size = int64(len(content))
	d.add(plumbing.ComputeHash(object.kind, content), object)
	return nil
}

func (d *download) add(hash plumbing.Hash, object *packed) {
	d.byOffset[object.offset] = object
	d.byHash[hash] = object
}

// content returns an object that is known to fit in memory, or a delta's result if that does.
func (d *download) content(object *packed) ([]byte, error) {
	if content, found := d.recent.Get(object.offset); found {
		return content, nil
	}
	var base []byte
	var err error
	if object.base != nil {
		if base, err = d.content(object.base); err != nil {
			return nil, err
		}
	}
	content, err := d.inflate(object.offset)
	if err == nil && object.base != nil {
		content, err = patch(base, content)
	}
	if err != nil {
		return nil, err
	}
	d.recent.Put(object.offset, content)
	return content, nil
}

func (d *download) inflate(offset int64) ([]byte, error) {
	header, err := d.reader.SeekObjectHeader(offset)
	if err != nil {
		return nil, err
	}
	content := bytes.NewBuffer(make([]byte, 0, header.Length))
	_, _, err = d.reader.NextObject(content)
	return content.Bytes(), err
}

// patch applies a delta, which starts with the sizes of its base and of its result.
func patch(base, delta []byte) ([]byte, error) {
	_, width := binary.Uvarint(delta)
	if size, _ := binary.Uvarint(delta[max(width, 0):]); size > maxInMemory {
		return nil, errTooLarge
	}
	return packfile.PatchDelta(base, delta)
}

// stat takes an object that is missing for too large, as only those were left out, here or by the server.
func (d *download) stat(hash plumbing.Hash) (objectInfo, error) {
	object := d.byHash[hash]
	if object == nil {
		return objectInfo{}, errTooLarge
	}
	return object.objectInfo, nil
}

func (d *download) copyTo(w io.Writer, hash plumbing.Hash) error {
	object := d.byHash[hash]
	if object.base != nil {
		content, err := d.content(object)
		if err == nil {
			_, err = w.Write(content)
		}
		return err
	}
	_, err := d.reader.SeekObjectHeader(object.offset)
	if err == nil {
		_, _, err = d.reader.NextObject(w)
	}
	return err
}

// commits returns those whose hashes start with a prefix.
func (d *download) commits(prefix string) []string {
	var found []string
	for hash, object := range d.byHash {
		if object.kind == plumbing.CommitObject && strings.HasPrefix(hash.String(), prefix) {
			found = append(found, hash.String())
		}
	}
	slices.Sort(found)
	return found
}
