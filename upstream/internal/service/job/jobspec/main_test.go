package jobspec

import (
	"testing"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func current(t testing.TB) ParseFunc { return ParseWith(harness.Nomad(t).API) }

func old(t testing.TB) ParseFunc { return ParseWith(harness.OldNomad(t).API) }
