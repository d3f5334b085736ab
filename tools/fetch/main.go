// Command fetch downloads Nomad from HashiCorp's releases, and checks the signature of its checksum.
// The hc-install command does the same, but gives up on any download that takes 30 seconds.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hc-install/product"
	"github.com/hashicorp/hc-install/releases"
)

func main() {
	log.SetFlags(0)
	wanted := flag.String("version", "", "the version of Nomad")
	into := flag.String("into", ".", "the folder to put it in")
	flag.Parse()
	source := releases.ExactVersion{InstallDir: *into, ApiBaseURL: os.Getenv("NOMAD_RELEASES_URL")}
	if err := fetch(context.Background(), source, *wanted); err != nil {
		log.Fatal(err)
	}
}

func fetch(ctx context.Context, source releases.ExactVersion, wanted string) (err error) {
	source.Product = product.Nomad
	source.Timeout = 30 * time.Minute
	if source.Version, err = version.NewVersion(wanted); err != nil {
		return err
	}
	_, err = source.Install(ctx)
	if errors.Is(err, os.ErrNotExist) {
		// hc-install unpacks no bad archive, but loses the reason and reports the missing executable.
		err = errors.New("the archive does not match its signed checksum")
	}
	if err != nil {
		return fmt.Errorf("downloading Nomad %s: %w", wanted, err)
	}
	return nil
}
