package job

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAJobsNameIsFoundWithoutTheCluster(t *testing.T) {
	for _, inputs := range []map[string]string{
		{"spec.id": "web"},
		{"jobspec": `job "web" {}`},
		{"jobspec": "\ufeffjob web {\r\n}"},
		{"jobspec": "variable \"x\" {}\n  job   \"w\\u0065b\" {}"},
		{"jobspec": `{"Job": {"ID": "web"}}`},
		{"jobspec": `{"id": "web"}`},
	} {
		assert.Contains(t, names(func(property string) string { return inputs[property] }), "web", inputs)
	}
}
