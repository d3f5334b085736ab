package provider

import (
	"os"
	"runtime/debug"
)

// tune must run before the first request.
func tune() {
	// The heap is small and the bridge makes much garbage, so Go's default collects all the time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
}
