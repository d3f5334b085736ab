package client

// JobDefaults stand in for the inputs that a job leaves unset.
type JobDefaults struct {
	// Wait is the opposite of detach, whose default is true.
	Wait          bool
	FailFast      bool
	FailPreviewOn []string
}
