package spec

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/internal/bounded"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
)

// File is a job file with what `nomad job run` would be given. It may read files, from Dir on.
type File struct {
	Text, Dir string
	// VarFiles are the texts of variable files. Later ones override earlier ones, and Vars override all.
	VarFiles []string
	Vars     map[string]string
}

// Parser is what parses HCL: a cluster, or Nomad's CLI.
type Parser = jobspec.ParseFunc

// Conversion is a job file as a spec.
type Conversion struct {
	Spec map[string]any
	// Warnings tell how the spec's job differs from the file's.
	Warnings []string
}

// Convert returns the spec that registers the same job as a file, and checks that it does.
func Convert(ctx context.Context, file File, parse Parser) (*Conversion, error) {
	pool := new(bounded.Pool)
	source := jobspec.Source{Text: file.Text, Vars: map[string]string{}, AllowFS: true, BaseDir: file.Dir}
	for _, text := range file.VarFiles {
		vars, err := jobspec.VarsFromFile(pool, file.Text, text)
		if err != nil {
			return nil, err
		}
		maps.Copy(source.Vars, vars)
	}
	maps.Copy(source.Vars, file.Vars)
	original, err := jobspec.Prepare(pool, source)
	if err != nil {
		return nil, err
	}
	want, err := original.Job(ctx, parse)
	if err != nil {
		return nil, err
	}
	c := &Conversion{}
	if c.Spec, err = FromJob(want); err != nil {
		return nil, err
	}
	if original.Volatile() {
		c.Warnings = append(c.Warnings, "the job calls uuidv4 or bcrypt; the spec holds the result of one call")
	}
	return c, c.compare(ctx, pool, want, parse)
}

func (c *Conversion) compare(ctx context.Context, pool *bounded.Pool, want json.RawMessage, parse Parser) error {
	text, err := json.Marshal(c.Spec)
	if err != nil {
		return err
	}
	converted, err := Prepare(pool, string(text), func(...string) bool { return false })
	if err != nil {
		return fmt.Errorf("the job cannot be written as a spec: %w", err)
	}
	got, err := converted.Job(ctx, parse)
	if err != nil {
		return fmt.Errorf("the job cannot be written as a spec: %w", err)
	}
	before, errBefore := withDefaults(want)
	after, errAfter := withDefaults(got)
	for _, path := range differences(before, after, "Job") {
		c.Warnings = append(c.Warnings, "the spec cannot keep "+path+" as it is")
	}
	return errors.Join(errBefore, errAfter)
}

// withDefaults fills in what Nomad would, and keeps the fields that this build does not know.
func withDefaults(text json.RawMessage) (any, error) {
	var job api.Job
	var given, filled any
	if err := errors.Join(json.Unmarshal(text, &job), json.Unmarshal(text, &given)); err != nil {
		return nil, err
	}
	job.Canonicalize()
	text, err := json.Marshal(job)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &filled)
	restore(filled, given)
	return filled, err
}

func restore(filled, given any) {
	if object, ok := filled.(map[string]any); ok {
		for key, value := range entries(given) {
			if _, known := object[key]; known {
				restore(object[key], value)
			} else {
				object[key] = value
			}
		}
	}
	filledItems, _ := filled.([]any)
	givenItems, _ := given.([]any)
	for i := range min(len(filledItems), len(givenItems)) {
		restore(filledItems[i], givenItems[i])
	}
}

// bookkeeping matches what Nomad sets itself, which is in a job that was read from a cluster.
var bookkeeping = regexp.MustCompile(`^Job\.(Status|StatusDescription|Stable|Version|VersionTag|SubmitTime|NomadTokenID|\w*Index)$|` +
	`\.Scaling(Policies\[\d+\])?\.(ID|Namespace|Target|\w*Index)$`)

func differences(a, b any, path string) []string {
	if bookkeeping.MatchString(path) || isEmpty(a) && isEmpty(b) {
		return nil
	}
	var found []string
	objectA, _ := a.(map[string]any)
	objectB, _ := b.(map[string]any)
	itemsA, _ := a.([]any)
	itemsB, _ := b.([]any)
	switch {
	case objectA != nil && objectB != nil:
		keys := slices.AppendSeq(slices.Collect(maps.Keys(objectA)), maps.Keys(objectB))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			found = append(found, differences(objectA[key], objectB[key], path+"."+key)...)
		}
	case itemsA != nil && len(itemsA) == len(itemsB):
		for i := range itemsA {
			found = append(found, differences(itemsA[i], itemsB[i], fmt.Sprintf("%s[%d]", path, i))...)
		}
	case !reflect.DeepEqual(a, b):
		return []string{path}
	}
	return found
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false || value == 0.0
}
