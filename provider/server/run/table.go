// Package run holds what the plugin knows of the running command: one table of its resources, the notes
// that it leaves for the next, and what only the CLI can tell.
package run

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
)

// Relation is how a resource stands to something that a Digest names.
type Relation int

// The relations.
const (
	// Holds is for the objects that it has created, imported or kept in this command.
	Holds Relation = iota
	// Wants is for the names of the object that it has yet to create, or has failed to.
	Wants
	// Is is for its own name and its stored ID, once the program has declared it.
	Is
	// AssumesGone is for the name and the ID of the resource that it takes itself to be the new name of.
	AssumesGone
	// Foretells is for what the update of a previewed resource will bring about.
	Foretells
)

// Held is what a resource's state says of the object that it holds.
type Held struct {
	Mark        string
	CreateIndex uint64
	// Address is a digest of the address and region through which the resource was last written.
	Address string
	// Fingerprint has the IDs of the keys that the cluster had then. Nomad replaces them over time.
	Fingerprint []string
}

// Row is what is known of one URN.
type Row struct {
	URN resource.URN
	Held
	// Endpoint is a digest of where its provider finds the object. Fresh says that this command took the Fingerprint.
	Endpoint string
	Fresh    bool
	Facts    map[Relation][]string

	// Local stays in the process, as it can hold secrets.
	Local `json:"-"`
}

// Add gives the row a relation to more digests.
func (r *Row) Add(relation Relation, digests ...string) {
	for _, digest := range digests {
		if !slices.Contains(r.Facts[relation], digest) {
			r.Facts[relation] = append(r.Facts[relation], digest)
		}
	}
}

// Local is the part of a row that only the resource's own provider needs.
type Local struct {
	Checked bool
	// Prior is the object that the URN stood for before this command.
	Prior     host.Object
	PriorHeld Held
	// Inputs are the checked ones, where the delete of the old resource needs them.
	Inputs resource.PropertyMap
}

// Digest stands for a name wherever that is written down, as a name can be a secret.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

type fact struct {
	relation Relation
	digest   string
}

// Table has the rows of one command. Each provider of a stack is a process of its own, so each appends the
// rows that it changes to a file in the command's folder, and reads on in the files of the others.
type Table struct {
	folder string

	mu    sync.Mutex
	rows  map[resource.URN]Row
	index map[fact]map[resource.URN]bool
	own   *os.File
	// unshared is why the folder cannot be used.
	unshared error
	// read has, by file name, how many bytes have been taken in.
	read map[string]int64
}

// NewTable names the command after the engine's process and address, which all its plugins share.
func NewTable(engineAddress string) *Table {
	t := &Table{rows: map[resource.URN]Row{}, index: map[fact]map[resource.URN]bool{}, read: map[string]int64{}}
	t.folder, t.unshared = workspace.GetPulumiPath("nomad", "runs", Digest(fmt.Sprint(os.Getppid()), engineAddress))
	return t
}

// Row returns a URN's row, which is empty until it is edited.
func (t *Table) Row(urn resource.URN) Row {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.rows[urn]
}

// Edit changes a URN's row.
func (t *Table) Edit(urn resource.URN, change func(*Row)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	row := t.rows[urn]
	row.URN, row.Facts = urn, map[Relation][]string{}
	maps.Copy(row.Facts, t.rows[urn].Facts)
	before, _ := json.Marshal(row) // It holds plain values.
	change(&row)
	t.store(row)
	if after, _ := json.Marshal(row); !bytes.Equal(before, after) && t.open() == nil {
		_, t.unshared = t.own.Write(append(after, '\n'))
	}
}

// Find returns the rows, of any provider, that have a relation to one of some digests.
func (t *Table) Find(relation Relation, digests ...string) (found []Row) {
	if len(digests) == 0 {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.readOthers()
	for _, digest := range digests {
		for urn := range t.index[fact{relation, digest}] {
			found = append(found, t.rows[urn])
		}
	}
	return found
}

// Unshared returns why the providers of the command cannot see each other's rows, if so.
func (t *Table) Unshared() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.open()
}

func (t *Table) store(row Row) {
	for relation, digests := range t.rows[row.URN].Facts {
		for _, digest := range digests {
			delete(t.index[fact{relation, digest}], row.URN)
		}
	}
	t.rows[row.URN] = row
	for relation, digests := range row.Facts {
		for _, digest := range digests {
			key := fact{relation, digest}
			if t.index[key] == nil {
				t.index[key] = map[resource.URN]bool{}
			}
			t.index[key][row.URN] = true
		}
	}
}

func (t *Table) open() error {
	if t.own == nil && t.unshared == nil {
		if t.unshared = os.MkdirAll(t.folder, 0o700); t.unshared == nil {
			t.own, t.unshared = os.CreateTemp(t.folder, "")
		}
	}
	return t.unshared
}

func (t *Table) readOthers() {
	files, _ := os.ReadDir(t.folder) // It is missing until a provider has written a row.
	for _, entry := range files {
		path := filepath.Join(t.folder, entry.Name())
		if t.own != nil && path == t.own.Name() {
			continue
		}
		file, err := os.Open(path)
		if err != nil {
			continue
		}
		start, _ := file.Seek(t.read[path], 0)
		// Half a row does not decode, and is read again next time.
		for rows := json.NewDecoder(file); ; {
			var row Row
			if rows.Decode(&row) != nil {
				break
			}
			t.read[path] = start + rows.InputOffset()
			row.Local = t.rows[row.URN].Local
			t.store(row)
		}
		_ = file.Close()
	}
}

// Close is for when the process ends, and not for Ctrl-C, after which the deletes of another may still be
// under way. The last provider to end removes the folder.
func (t *Table) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.own != nil {
		_ = t.own.Close()
		_ = os.Remove(t.own.Name())
		_ = os.Remove(t.folder)
		removeAbandoned(filepath.Dir(t.folder))
	}
}

// longestCommand is the age from which a command's folder is taken for that of a killed one.
const longestCommand = 7 * 24 * time.Hour

func removeAbandoned(runs string) {
	folders, _ := os.ReadDir(runs)
	for _, folder := range folders {
		if info, err := folder.Info(); err == nil && time.Since(info.ModTime()) > longestCommand {
			_ = os.RemoveAll(filepath.Join(runs, folder.Name()))
		}
	}
}
