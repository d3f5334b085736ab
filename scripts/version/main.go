// Command version prints the version to build: its argument, once checked, or else the development
// version.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/puluminomad/pulumi-nomad/internal/project"
)

func main() {
	log.SetFlags(0)
	p, err := project.Load()
	if err != nil {
		log.Fatal(err)
	}
	version := p.DevVersion()
	if len(os.Args) > 1 {
		if version, err = p.ParseVersion(os.Args[1]); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(version)
}
