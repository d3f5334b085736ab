package server

import "github.com/pulumi/pulumi/sdk/v3/go/common/util/logging"

// highestSafeVerbosity is the last level at which no library logs a property. The bridge logs every value
// from level 5, and Pulumi's SDK from level 9. Neither hides secrets, and a filter could not: what derives
// from a secret is one too, and a request is logged while it is decoded, before its secrets are known.
const highestSafeVerbosity = 4

// limitLogging lowers the verbosity that --logflow hands to the plugin. Pulumi's SDK must have read the flags.
func limitLogging() {
	logging.Verbose = min(logging.Verbose, highestSafeVerbosity)
}
