package connect_test

import (
	"testing"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
