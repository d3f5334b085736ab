package variable

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// maxSize is Nomad's limit on the bytes of all keys and values.
const maxSize = 64 << 10

var pathForm = regexp.MustCompile(`^[\w~-]+(/[\w~-]+)*$`)

// usableBelowNomad matches the only paths that Nomad allows in its own top-level directory.
var usableBelowNomad = regexp.MustCompile(`^nomad/((jobs|sentinel)(/|$)|job-templates/[^/]+$)`)

// cleanPath drops what Nomad's own CLI drops.
func cleanPath(path string) string { return strings.Trim(path, " /") }

func checkPath(path string) error {
	clean := cleanPath(path)
	if len(clean) > 128 || !pathForm.MatchString(clean) {
		return errors.New("a variable's path has 1 to 128 letters, digits and the signs - _ ~, in parts between single slashes")
	}
	if strings.HasPrefix(clean+"/", "nomad/") && !usableBelowNomad.MatchString(clean) {
		return errors.New("the directory nomad is reserved, but for nomad/jobs, nomad/sentinel and nomad/job-templates/<name>")
	}
	return nil
}

// The errors below quote nothing, since keys and values are secret.

func checkItems(items map[string]string) error {
	var size int
	for key, value := range items {
		size += len(key) + len(value)
	}
	switch {
	case len(items) == 0:
		return errors.New("a variable needs at least one item")
	case size > maxSize:
		return fmt.Errorf("the keys and values take %d bytes, and Nomad allows 64 KiB (%d): split them over several variables",
			size, maxSize)
	}
	return nil
}

// checkedItems refuses bad items in the preview.
func checkedItems(s *schema.Schema) {
	s.ValidateDiagFunc = func(value any, path cty.Path) diag.Diagnostics {
		entries, _ := value.(map[string]any)
		items := make(map[string]string, len(entries))
		for key, entry := range entries {
			items[key], _ = entry.(string)
		}
		if err := checkItems(items); err != nil {
			return diag.Diagnostics{{Severity: diag.Error, Summary: err.Error(), AttributePath: path}}
		}
		return nil
	}
}

func parseItems(text string) (map[string]string, error) {
	var items map[string]string
	if json.Unmarshal([]byte(text), &items) != nil {
		return nil, errors.New(`itemsWo must be a JSON object whose values are all strings, such as {"port": "80"}`)
	}
	return items, checkItems(items)
}

func checkItemsJSON(text string) error {
	_, err := parseItems(text)
	return err
}
