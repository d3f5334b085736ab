package plan

import (
	"net/url"
	"strconv"
	"strings"
)

// Record is what a run must know about the one before, beyond the inputs and the job's outputs.
//
// It is stored as one short string, since the engine writes every job's state at every step. Its
// digests would let somebody test guesses at a secret, so it is a secret whenever the source is.
type Record struct {
	// Index is the JobModifyIndex of the version that the resource registered or accepted, and Stored
	// the digest of its essence.
	Index  uint64
	Stored string
	// Source is the digest of the parsed job, and Files that of the files it read. State from
	// pulumi-nomad has neither.
	Source string
	Files  string
	// Autoscaled lists the groups that have a scaling block and no count.
	Autoscaled []string
	// Run is the value of RunKey.
	Run string
	// Tags are short digests of the names of the version tags that the resource has set.
	Tags []string

	// Pending says that the job was registered, but not seen to work.
	Pending bool
	// GivenUp says that an update has failed the canaries of the program's job.
	GivenUp bool
	// Unconfirmed says that a create got no answer, so a job of this name may be somebody else's.
	Unconfirmed bool
	// Imported says that the source was read from Nomad, and no update has followed.
	Imported bool
	// Succeeded says that a batch job was seen to succeed, and Unproven that it was not. Records from
	// before that was noted have neither.
	Succeeded, Unproven bool
	// Template says that the job is periodic or parameterized, and Multiregion that it is that.
	Template, Multiregion bool
	// NamespaceGiven and RegionGiven say that these were inputs, which their values cannot tell.
	NamespaceGiven, RegionGiven bool
	// RegionNamed says that an input or the job chose the region.
	RegionNamed bool
}

// The keys and letters are in stored stacks: they can be added to, and never changed or used again.
// The key "l" is no longer read.
func (r *Record) texts() map[string]*string {
	return map[string]*string{"j": &r.Stored, "s": &r.Source, "f": &r.Files, "r": &r.Run}
}

// flag is a field that is stored as a letter under the key "o" when it is true.
type flag struct {
	letter string
	field  *bool
}

func (r *Record) flags() []flag {
	return []flag{
		{"p", &r.Pending},
		{"t", &r.Template},
		{"n", &r.NamespaceGiven},
		{"r", &r.RegionGiven},
		{"R", &r.RegionNamed},
		{"c", &r.Unconfirmed},
		{"i", &r.Imported},
		{"s", &r.Succeeded},
		{"u", &r.Unproven},
		{"m", &r.Multiregion},
		{"g", &r.GivenUp},
	}
}

// Encode returns the stored form.
func (r Record) Encode() string {
	values := url.Values{"i": {strconv.FormatUint(r.Index, 10)}, "g": r.Autoscaled, "t": r.Tags}
	for key, text := range r.texts() {
		if *text != "" {
			values.Set(key, *text)
		}
	}
	for _, flag := range r.flags() {
		if *flag.field {
			values.Set("o", values.Get("o")+flag.letter)
		}
	}
	return values.Encode()
}

// DecodeRecord passes over what it cannot read. At worst the job then shows as changed once.
func DecodeRecord(encoded string) Record {
	values, _ := url.ParseQuery(encoded)
	r := Record{Autoscaled: values["g"], Tags: values["t"]}
	r.Index, _ = strconv.ParseUint(values.Get("i"), 10, 64)
	for key, text := range r.texts() {
		*text = values.Get(key)
	}
	for _, flag := range r.flags() {
		*flag.field = strings.Contains(values.Get("o"), flag.letter)
	}
	return r
}
