package templates

import "slices"

// Call is one use of a function.
type Call struct {
	Function string
	Line     int
	// Args ends with the value that is piped in, if there is one.
	Args []Arg
	// Conditional says that a rendering may never get here.
	Conditional bool
}

// Arg is an argument of a call.
type Arg struct {
	// Text is the value of a Literal string, and the source of anything else.
	Text    string
	Literal bool
}

// Source is a system that a template reads from.
type Source string

const (
	Consul Source = "Consul"
	Vault  Source = "Vault"
	Nomad  Source = "Nomad"
)

// Source returns what the call reads from, or "" if it only computes.
func (c Call) Source() Source {
	switch {
	case slices.Contains(keyFunctions, c.Function), slices.Contains(catalogFunctions, c.Function):
		return Consul
	case slices.Contains(vaultFunctions, c.Function):
		return Vault
	case slices.Contains(nomadFunctions, c.Function):
		return Nomad
	}
	return ""
}

// ReadsKeys tells whether the call reads Consul's key-value store.
func (c Call) ReadsKeys() bool { return slices.Contains(keyFunctions, c.Function) }

// Path returns the first argument, which names the key, the secret or the variable that a call reads. It is
// the argument's source if that is not literal.
func (c Call) Path() (path string, literal bool) {
	if len(c.Args) == 0 {
		return "", false
	}
	return c.Args[0].Text, c.Args[0].Literal
}
