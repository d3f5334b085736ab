//go:build services

// Package services runs containers beside Consul and Vault, under Nomad's default deadlines.
package services

import (
	"testing"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
