// Command compat fails when a program written against one Pulumi schema would break on another.
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"

	"github.com/puluminomad/pulumi-nomad/internal/schemadiff"
)

func main() {
	additions := flag.Bool("additions", false, "also list what the newer schema adds")
	only := flag.String("only", "", "report only the paths that match this `regexp`, in any case")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: compat [flags] OLDER.json NEWER.json")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 2 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(flag.Arg(0), flag.Arg(1), *only, *additions); err != nil {
		fmt.Fprintln(os.Stderr, "compat:", err)
		os.Exit(1)
	}
}

func run(olderPath, newerPath, only string, listAdditions bool) error {
	wanted, err := regexp.Compile("(?i)" + only)
	if err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	older, err := schemadiff.Load(olderPath)
	if err != nil {
		return err
	}
	newer, err := schemadiff.Load(newerPath)
	if err != nil {
		return err
	}
	count := func(changes []schemadiff.Change, list bool) (n int) {
		for _, change := range changes {
			if wanted.MatchString(change.Path) {
				n++
				if list {
					fmt.Println(change)
				}
			}
		}
		return n
	}
	report := schemadiff.Compare(older, newer)
	added := count(report.Additions, listAdditions)
	if breaking := count(report.Breaking, true); breaking > 0 {
		return fmt.Errorf("%d changes would break a program written against %s", breaking, olderPath)
	}
	fmt.Printf("Compatible with %s, with %d additions.\n", olderPath, added)
	return nil
}
