// Package drivers describes the config block of the task drivers that people use most. One table for each driver
// gives its checks, its typed form in the schema, and its reference.
package drivers

// KnownUpTo is the newest Nomad whose keys the tables hold.
const KnownUpTo = "2.0.5"

// Type is what a key holds. Its value is the type in HCL's words.
type Type string

const (
	String Type = "string"
	// Number is always a whole number in these drivers.
	Number     Type = "number"
	Bool       Type = "bool"
	StringList Type = "list(string)"
	// StringMaps and NumberMaps are maps with free keys. A job writes them as blocks, which a parsed job holds as
	// a list of maps, and the driver merges that list.
	StringMaps Type = "list(map(string))"
	NumberMaps Type = "list(map(number))"
	// StringBlock is one block with free keys. A parsed job holds it as a map, or as a list of one map.
	StringBlock Type = "block of string"
	// Block appears at most once, and BlockList any number of times. Both have Keys.
	Block     Type = "block"
	BlockList Type = "list of blocks"
	// Any is left to the driver to interpret.
	Any Type = "any"
)

// Driver is a task driver and the keys of its config block.
type Driver struct {
	// Name is the value of a task's driver attribute.
	Name        string
	Description string
	// Plugin is true for a driver that is released apart from Nomad, whose version so says nothing of its keys.
	Plugin bool
	Keys   []Key
}

// Key is an attribute or a block of a driver's config.
type Key struct {
	Name     string
	Type     Type
	Required bool
	// Wide is for a Number that can need more than 32 bits, as a size in bytes does.
	Wide bool
	// Since is the series of Nomad that added the key, such as "1.10". It is empty if Nomad 1.9.7 has the key.
	Since string
	// ReplacedBy names the key that new jobs should use in place of this one.
	ReplacedBy  string
	Description string
	// Keys are the contents of a Block or a BlockList.
	Keys []Key
}

// All returns every driver that has a table.
func All() []Driver {
	return []Driver{docker(), podman(), exec(), rawExec(), java(), qemu()}
}

// Find returns the driver of that name.
func Find(name string) (Driver, bool) {
	for _, driver := range All() {
		if driver.Name == name {
			return driver, true
		}
	}
	return Driver{}, false
}

// FindKey returns the key of that name.
func FindKey(keys []Key, name string) (Key, bool) {
	for _, key := range keys {
		if key.Name == name {
			return key, true
		}
	}
	return Key{}, false
}
