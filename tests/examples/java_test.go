//go:build java

package examples

import "testing"

func TestFirstJobInJava(t *testing.T) { firstJob(t, "Java") }
