//go:build !linux

package sandbox

import "syscall"

func detached() *syscall.SysProcAttr { return nil }

func unmountUnder(string) {}
