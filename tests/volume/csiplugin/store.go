package csiplugin

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// Store is the folder that holds the volumes.
type Store string

// ExternalID is the plugin's ID for the volume that it makes for a name.
func ExternalID(name string) string { return "ext-" + name }

// Folder is where a volume's data lives.
func (s Store) Folder(id string) string { return filepath.Join(string(s), "id-"+url.PathEscape(id)) }

// Last fills in the latest request of its type about a volume.
func (s Store) Last(id string, request proto.Message) error {
	text, err := os.ReadFile(s.recordPath(id, request))
	if err != nil {
		return err
	}
	return protojson.Unmarshal(text, request)
}

func (s Store) record(id string, request proto.Message) error {
	err := os.WriteFile(s.recordPath(id, request), []byte(protojson.Format(request)), 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		return status.Errorf(codes.NotFound, "the store has no volume %q", id)
	}
	return err
}

func (s Store) recordPath(id string, request proto.Message) string {
	return filepath.Join(s.Folder(id), string(proto.MessageName(request).Name())+".json")
}
