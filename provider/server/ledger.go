package server

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
)

// claim says that a resource holds an object in the running update.
type claim struct {
	// Object is a digest of the kind, namespace and ID.
	Object      string
	URN, Mark   string
	Address     string
	Region      string
	Fingerprint []string
}

// ledger holds the claims of one run. It is a temporary folder, a file a claim, because each
// provider of a stack is a process of its own.
type ledger struct {
	dir string

	mu      sync.Mutex
	written []string
}

// newLedger names the run after the engine's process and port, which all its plugins share.
func newLedger(engine *provider.HostClient) *ledger {
	var address string
	if engine != nil {
		address = engine.EngineConn().Target()
	}
	run := digest(fmt.Sprint(os.Getuid(), os.Getppid()), address)
	return &ledger{dir: filepath.Join(os.TempDir(), "pulumi-nomad-"+run)}
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

func (l *ledger) path(c claim) string { return filepath.Join(l.dir, c.Object, digest(c.URN, c.Mark)) }

func (l *ledger) add(c claim) error {
	path := l.path(c)
	l.mu.Lock()
	l.written = append(l.written, path)
	l.mu.Unlock()
	content, err := json.Marshal(c)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = writeAtomically(path, content)
	}
	return ledgerError(err)
}

// writeAtomically keeps another process from reading half a claim.
func writeAtomically(path string, content []byte) error {
	draft := filepath.Join(filepath.Dir(filepath.Dir(path)), filepath.Base(path))
	if err := os.WriteFile(draft, content, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// withdraw drops a claim, and returns the others on the same object.
func (l *ledger) withdraw(own claim) ([]claim, error) {
	if err := os.Remove(l.path(own)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, ledgerError(err)
	}
	return l.others(own)
}

// others returns the claims of other resources on the same object.
func (l *ledger) others(own claim) ([]claim, error) {
	path := l.path(own)
	entries, err := os.ReadDir(filepath.Dir(path))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, ledgerError(err)
	}
	var others []claim
	for _, entry := range entries {
		if entry.Name() == filepath.Base(path) {
			continue
		}
		var other claim
		content, err := os.ReadFile(filepath.Join(filepath.Dir(path), entry.Name()))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = json.Unmarshal(content, &other)
		}
		if err != nil {
			return nil, ledgerError(err)
		}
		others = append(others, other)
	}
	return others, nil
}

// close removes this process's claims. Folders go with the last process that has any in them.
func (l *ledger) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, path := range l.written {
		_ = os.Remove(path)
		_ = os.Remove(filepath.Dir(path))
	}
	l.written = nil
	_ = os.Remove(l.dir)
}

func ledgerError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot track which resource holds which object (%w): point TMPDIR at a writable folder", err)
}
