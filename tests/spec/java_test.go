//go:build java

package spec_test

import "testing"

func TestAConvertedJavaProgramRegistersTheSameJob(t *testing.T) { registersTheSameJob(t, "java") }

func TestAGeneratedJavaProgramKeepsAnyText(t *testing.T) { keepsText(t, "java") }
