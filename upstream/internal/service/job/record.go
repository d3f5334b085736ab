package job

import (
	"net/url"
	"strconv"
	"strings"
)

// record is what a run must know about the one before, beyond the inputs and the job's outputs.
//
// It is stored as one short string, since the engine writes every job's state at every step. Its
// digests would let somebody test guesses at a secret, so it is a secret whenever the source is.
type record struct {
	// Index is the JobModifyIndex of the job as it was applied, and Stored the digest of its essence.
	Index  uint64
	Stored string
	// Source is the digest of the parsed job, and Files that of the files it read.
	Source string
	Files  string
	// Autoscaled lists the groups that have a scaling block and no count.
	Autoscaled []string
	// Run is the value of runKey.
	Run string
	// Left names the job that deregisterOnIdChange leaves running; see spare.
	Left string

	// Pending says that the job was registered, but not seen to work.
	Pending bool
	// Template says that the job is periodic or parameterized.
	Template bool
	// NamespaceGiven and RegionGiven say that these were inputs, which their values cannot tell.
	NamespaceGiven, RegionGiven bool
	// RegionNamed says that an input or the job chose the region.
	RegionNamed bool
}

// The keys and letters are in stored stacks: they can be added to, and never changed.
func (r *record) texts() map[string]*string {
	return map[string]*string{"j": &r.Stored, "s": &r.Source, "f": &r.Files, "r": &r.Run, "l": &r.Left}
}

const flagLetters = "ptnrR"

func (r *record) flags() [len(flagLetters)]*bool {
	return [...]*bool{&r.Pending, &r.Template, &r.NamespaceGiven, &r.RegionGiven, &r.RegionNamed}
}

func (r record) encode() string {
	values := url.Values{"i": {strconv.FormatUint(r.Index, 10)}, "g": r.Autoscaled}
	for key, text := range r.texts() {
		if *text != "" {
			values.Set(key, *text)
		}
	}
	for i, flag := range r.flags() {
		if *flag {
			values.Set("o", values.Get("o")+flagLetters[i:i+1])
		}
	}
	return values.Encode()
}

// decodeRecord passes over what it cannot read. At worst the job then shows as changed once.
func decodeRecord(encoded string) record {
	values, _ := url.ParseQuery(encoded)
	r := record{Autoscaled: values["g"]}
	r.Index, _ = strconv.ParseUint(values.Get("i"), 10, 64)
	for key, text := range r.texts() {
		*text = values.Get(key)
	}
	for i, flag := range r.flags() {
		*flag = strings.Contains(values.Get("o"), flagLetters[i:i+1])
	}
	return r
}
