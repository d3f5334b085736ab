package host

import "context"

// Traits are the facts about a resource type that the host needs and a Terraform schema cannot hold.
// They name properties as Pulumi does.
type Traits struct {
	// SameObjectAs is the Terraform name of another type that manages the same objects.
	SameObjectAs string
	// Federated objects are shared by all regions.
	Federated bool
	// HoldsParts is for resources that share an object. Each looks after its own part through Run.
	HoldsParts bool
	// Names returns, from a resource's inputs or its state and with no request, what its object may be
	// called. Two resources that share no name mean different objects; the reverse need not hold.
	Names func(text func(property string) string) []string
	// HasJobSpec is for the resource whose input spec is a typed job.
	HasJobSpec bool
	// Compact is for resources that a stack can have by the thousand. Their state is stored without nulls.
	Compact bool
	// Derived lists the outputs that are secret when one of the inputs in Sources is.
	Sources, Derived []string
	// Notes names the output in which the resource keeps what its next run must know. The host moves
	// that into its private value, and leaves a digest.
	Notes string
	// DiffBeforeDeleteUnless names an input. Where the program turns it off, the delete of a replaced
	// resource is preceded by a diff, which the engine leaves out under --replace.
	DiffBeforeDeleteUnless string
	// Revision returns the present revision of an object whose resource is up to date; see Planner.
	// meta is the configured provider's.
	Revision func(ctx context.Context, meta any, object Object, stored string) (Revision, error)
}

// Revision is what one look at an object shows.
type Revision struct {
	// Digest changes with anything that a read would store, but for Outputs.
	Digest string
	// Outputs are texts that the host stores by itself while the digest stays, by names of one word.
	Outputs map[string]string
}
