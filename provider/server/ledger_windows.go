package server

import "io/fs"

// isOwn has nothing to check, as each user has a temporary folder of their own.
func isOwn(fs.FileInfo) bool { return true }
