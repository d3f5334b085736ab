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
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// claim says that a resource holds an object in the running update, or is about to.
type claim struct {
	// Object is a digest of the kind, namespace and ID.
	Object      string
	URN         resource.URN
	Mark        string
	Address     string
	Region      string
	Fingerprint []string
}

// ledger holds the claims of one run, a file a claim, because each provider of a stack is a process of
// its own. Each writes to a temporary folder with a random name, and reads those of the whole run.
type ledger struct {
	// prefix starts the names of the run's folders.
	prefix string

	mu  sync.Mutex
	dir string
	// written has the paths of this process's claims.
	written map[resource.URN][]string
}

// newLedger names the run after the engine's process and port, which all its plugins share.
func newLedger(engine *provider.HostClient) *ledger {
	var address string
	if engine != nil {
		address = engine.EngineConn().Target()
	}
	return &ledger{prefix: "pulumi-nomad-" + digest(fmt.Sprint(os.Getppid()), address) + "-", written: map[resource.URN][]string{}}
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

func (l *ledger) add(c claim) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.dir == "" {
		if l.dir, err = os.MkdirTemp("", l.prefix); err != nil {
			return ledgerError(err)
		}
	}
	path := filepath.Join(l.dir, c.Object, digest(string(c.URN), c.Mark))
	l.written[c.URN] = append(l.written[c.URN], path)
	content, _ := json.Marshal(c) // It holds plain values.
	// The rename keeps another process from reading half a claim.
	draft := filepath.Join(l.dir, "draft")
	return ledgerError(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(draft, content, 0o600), os.Rename(draft, path)))
}

// withdraw drops the claims that this process has made for a URN.
func (l *ledger) withdraw(urn resource.URN) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, path := range l.written[urn] {
		if err := os.Remove(path); ignoreMissing(err) != nil {
			return ledgerError(err)
		}
	}
	delete(l.written, urn)
	return nil
}

// on returns the run's claims on an object.
func (l *ledger) on(object string) (claims []claim, _ error) {
	folders, err := os.ReadDir(os.TempDir())
	if err != nil {
		return nil, ledgerError(err)
	}
	for _, folder := range folders {
		if !strings.HasPrefix(folder.Name(), l.prefix) {
			continue
		}
		if info, err := folder.Info(); err != nil || !info.IsDir() || !isOwn(info) {
			continue
		}
		found, err := readClaims(filepath.Join(os.TempDir(), folder.Name(), object))
		if err != nil {
			return nil, ledgerError(err)
		}
		claims = append(claims, found...)
	}
	return claims, nil
}

func readClaims(dir string) (claims []claim, _ error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		var found claim
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err == nil {
			err = json.Unmarshal(content, &found)
			claims = append(claims, found)
		}
		if ignoreMissing(err) != nil {
			return nil, err
		}
	}
	return claims, ignoreMissing(err)
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// close is for when the process ends. After Ctrl-C, the deletes of another may still be under way.
func (l *ledger) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = os.RemoveAll(l.dir)
}

func ledgerError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot track which resource holds which object (%w): point TMPDIR at a writable folder", err)
}
