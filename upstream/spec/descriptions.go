package spec

import (
	_ "embed"
	"strings"
)

//go:embed descriptions.txt
var descriptionsText string

// descriptions is keyed by "Block" and "Block.field". What has none gets a plain one.
var descriptions = func() map[string]string {
	all := map[string]string{}
	for line := range strings.Lines(descriptionsText) {
		keys, text, _ := strings.Cut(strings.TrimSpace(line), ": ")
		for key := range strings.FieldsSeq(keys) {
			all[key] = text
		}
	}
	return all
}()
