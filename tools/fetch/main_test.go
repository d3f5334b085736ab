package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/hashicorp/hc-install/releases"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func zipped(t *testing.T, content string) []byte {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	file, err := writer.Create("nomad")
	must(t, err)
	_, err = file.Write([]byte(content))
	must(t, err, writer.Close())
	return archive.Bytes()
}

// mirror stands in for the release site. It signs the checksum of "genuine" with a key of its own.
func mirror(t *testing.T, served string) (url, publicKey string) {
	signer, err := openpgp.NewEntity("Mirror", "", "", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
	must(t, err)
	var key, signature bytes.Buffer
	armored, err := armor.Encode(&key, openpgp.PublicKeyType, nil)
	must(t, err)
	sums := fmt.Sprintf("%x  nomad.zip\n", sha256.Sum256(zipped(t, "genuine")))
	must(t, signer.Serialize(armored), armored.Close(), openpgp.DetachSign(&signature, signer, strings.NewReader(sums), nil))

	files := map[string][]byte{
		"nomad.zip":            zipped(t, served),
		"nomad_SHA256SUMS":     []byte(sums),
		"nomad_SHA256SUMS.sig": signature.Bytes(),
		"index.json": fmt.Appendf(nil, `{"name": "nomad", "version": "1.2.3",
			"shasums": "nomad_SHA256SUMS", "shasums_signature": "nomad_SHA256SUMS.sig",
			"builds": [{"os": %q, "arch": %q, "filename": "nomad.zip", "url": "/nomad/1.2.3/nomad.zip"}]}`,
			runtime.GOOS, runtime.GOARCH),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := strings.TrimPrefix(r.URL.Path, "/nomad/1.2.3/")
		if name == "index.json" {
			w.Header().Set("Content-Type", "application/json")
		}
		_, _ = w.Write(files[name])
	}))
	t.Cleanup(server.Close)
	return server.URL, key.String()
}

func TestOnlyASignedDownloadIsKept(t *testing.T) {
	for name, c := range map[string]struct {
		served    string
		trusted   bool
		wantError string
	}{
		"signed":                  {served: "genuine", trusted: true},
		"changed after signing":   {served: "altered", trusted: true, wantError: "does not match its signed checksum"},
		"not signed by HashiCorp": {served: "genuine", wantError: "unable to verify checksums signature"},
	} {
		t.Run(name, func(t *testing.T) {
			url, key := mirror(t, c.served)
			source := releases.ExactVersion{InstallDir: t.TempDir(), ApiBaseURL: url}
			if c.trusted {
				source.ArmoredPublicKey = key
			}
			err := fetch(t.Context(), source, "1.2.3")
			kept, _ := os.ReadFile(filepath.Join(source.InstallDir, "nomad"))
			if c.wantError == "" && (err != nil || string(kept) != "genuine") {
				t.Errorf("kept %q, with error %v", kept, err)
			}
			if c.wantError != "" && (err == nil || !strings.Contains(err.Error(), c.wantError) || kept != nil) {
				t.Errorf("kept %q, with error %v; want nothing, with %q", kept, err, c.wantError)
			}
		})
	}
}
