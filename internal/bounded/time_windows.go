package bounded

import (
	"syscall"
	"time"
)

func processorTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess()
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user)
	return length(kernel) + length(user)
}

// length reads a Filetime as a duration. Its own Nanoseconds method takes it for a date.
func length(t syscall.Filetime) time.Duration {
	return (time.Duration(t.HighDateTime)<<32 + time.Duration(t.LowDateTime)) * 100
}
