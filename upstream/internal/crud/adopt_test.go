package crud

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestANameIsTheSameHoweverItIsWritten(t *testing.T) {
	names := func(properties map[string]string) []string {
		return NamedBy("name", "path")(func(property string) string { return properties[property] })
	}
	assert.Equal(t, names(map[string]string{"path": "a/b", "namespace": "default"}), names(map[string]string{"path": "/a/b/"}))
	assert.NotEqual(t, names(map[string]string{"path": "a"}), names(map[string]string{"path": "a", "namespace": "apps"}))
	assert.Empty(t, names(nil))
}
