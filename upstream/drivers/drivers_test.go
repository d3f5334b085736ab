package drivers

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryKeyIsDescribedOnce(t *testing.T) {
	var check func(path string, keys []Key)
	check = func(path string, keys []Key) {
		seen := map[string]bool{}
		for _, key := range keys {
			at := path + "." + key.Name
			assert.False(t, seen[key.Name], "%s appears twice", at)
			seen[key.Name] = true
			assert.True(t, strings.HasSuffix(key.Description, "."), "%s has no description", at)
			assert.Equal(t, key.Type == Block || key.Type == BlockList, len(key.Keys) > 0, "only a block has keys: %s", at)
			if key.ReplacedBy != "" {
				_, found := FindKey(keys, key.ReplacedBy)
				assert.True(t, found, "%s is replaced by a key that does not exist", at)
			}
			check(at, key.Keys)
		}
	}
	for _, driver := range All() {
		check(driver.Name, driver.Keys)
	}
}
