package crud

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/holders"
)

func TestOnlyADifferentObjectOfSomebodyElseIsRefused(t *testing.T) {
	pool, different := holders.Object{Kind: "node pool"}, []string{"description", "meta"}
	assert.NoError(t, (&namesake[any]{Adoption: holders.Adoption{Object: pool}}).refusal())
	assert.NoError(t, (&namesake[any]{Adoption: holders.Adoption{Object: pool, Expected: true}, different: different}).refusal())
	assert.NoError(t, (&namesake[any]{Adoption: holders.Adoption{Object: pool, TakesOver: true}, different: different}).refusal())

	err := (&namesake[any]{Adoption: holders.Adoption{Object: pool}, different: different}).refusal()
	assert.ErrorIs(t, err, errTaken)
	assert.ErrorContains(t, err, "another node pool of that name already exists, differs in description, meta")
}

func TestANameIsTheSameHoweverItIsWritten(t *testing.T) {
	names := func(properties map[string]string) []string {
		return NamedBy("name", "path")(func(property string) string { return properties[property] })
	}
	assert.Equal(t, names(map[string]string{"path": "a/b", "namespace": "default"}), names(map[string]string{"path": "/a/b/"}))
	assert.NotEqual(t, names(map[string]string{"path": "a"}), names(map[string]string{"path": "a", "namespace": "apps"}))
	assert.Empty(t, names(nil))
}
