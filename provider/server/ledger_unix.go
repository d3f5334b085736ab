//go:build unix

package server

import (
	"io/fs"
	"os"
	"syscall"
)

// isOwn tells this user's files from those that another has put into the shared temporary folder.
func isOwn(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
