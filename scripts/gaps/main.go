// Command gaps lists what another Nomad provider has that this one lacks. It takes a Pulumi
// schema.json, or the output of `terraform providers schema -json`. With -api it lists the fields of
// nomad/api that no input covers.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/internal/schemadiff"
)

func main() {
	command.Main(func(ctx context.Context) error {
		if len(os.Args) != 2 || os.Args[1] == "" {
			return errors.New("set AGAINST to a Pulumi schema.json, or to the output of `terraform providers schema -json`")
		}
		p, err := project.Load()
		if err != nil {
			return err
		}
		if os.Args[1] == "-api" {
			return printUncovered(p)
		}
		found, err := gaps(ctx, p, os.Args[1])
		if err != nil {
			return fmt.Errorf("comparing with %s: %w", os.Args[1], err)
		}
		if len(found) == 0 {
			fmt.Println("It has nothing that this provider lacks.")
		}
		for _, gap := range found {
			fmt.Printf("- `%s`\n", gap)
		}
		return nil
	})
}

func schemaPath(p *project.Project) string {
	return p.Path("provider/cmd", p.PluginBinary(), "schema.json")
}

func printUncovered(p *project.Project) error {
	c, err := loadCoverage(schemaPath(p))
	if err != nil {
		return err
	}
	found := c.uncovered(bodies())
	if len(found) == 0 {
		fmt.Println("None.")
	}
	for _, gap := range found {
		fmt.Printf("- `%s`\n", gap)
	}
	return nil
}

func gaps(ctx context.Context, p *project.Project, path string) ([]schemadiff.Change, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var terraform terraformSchemas
	if err := json.Unmarshal(text, &terraform); err != nil {
		return nil, fmt.Errorf("it is neither a Pulumi nor a Terraform schema: %w", err)
	}
	if terraform.FormatVersion != "" {
		return terraformGaps(ctx, p, terraform)
	}
	theirs, err := schemadiff.Parse(text)
	if err != nil {
		return nil, err
	}
	ours, err := schemadiff.Load(schemaPath(p))
	if err != nil {
		return nil, err
	}
	// What we lack is what would break a program that moved from their provider to ours.
	return schemadiff.Compare(theirs, ours).Breaking, nil
}
