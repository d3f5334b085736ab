package adopt

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const longestStem = 60

var (
	accents  = regexp.MustCompile(`\p{Mn}`)
	nonWords = regexp.MustCompile(`[^a-z0-9]+`)
)

// slug reduces a text to words of small ASCII letters and digits, joined by hyphens.
func slug(text string) string {
	text = nonWords.ReplaceAllString(strings.ToLower(accents.ReplaceAllString(norm.NFD.String(text), "")), "-")
	return strings.Trim(text[:min(len(text), longestStem)], "-")
}

// namer gives out the names of resources. They stay distinct as identifiers, which have no hyphens.
type namer struct {
	taken map[string]bool
	// counts has the last number that was tried after each base.
	counts map[string]int
}

func newNamer() namer { return namer{map[string]bool{}, map[string]int{}} }

// spelling is the same for a name and for the identifiers that it becomes.
func spelling(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "-", ""), "_", ""))
}

func (n namer) reserve(names ...string) {
	for _, name := range names {
		n.taken[spelling(name)] = true
	}
}

// name returns words that say what the object is called and what it is, such as shop-web-job.
func (n namer) name(called, suffix string) string { return n.numbered(baseName(called, suffix)) }

// hasAny tells whether the name that such an object would get first is taken.
func (n namer) hasAny(called, suffix string) bool { return n.taken[spelling(baseName(called, suffix))] }

func baseName(called, suffix string) string {
	base := strings.TrimPrefix(strings.TrimSuffix(slug(called), "-"+suffix)+"-"+suffix, "-")
	if base == suffix || base[0] <= '9' {
		return "nomad-" + base
	}
	return base
}

// numbered takes base, with a number after it if it is taken.
func (n namer) numbered(base string) string {
	name := base
	for n.taken[spelling(name)] {
		n.counts[base] = max(n.counts[base], 1) + 1
		name = base + "-" + strconv.Itoa(n.counts[base])
	}
	n.reserve(name)
	return name
}

// called returns what tells an object from the others of its kind.
func (o *object) called() string {
	switch {
	case o.kind.flag == bindingRuleKind:
		granted, _ := o.inputs["bindName"].(string)
		if granted == "" {
			granted, _ = o.inputs["bindType"].(string)
		}
		return o.Name + "-" + granted
	case o.Namespace != "default" && !strings.HasPrefix(o.Name+"-", o.Namespace+"-"):
		return o.Namespace + "-" + o.Name
	}
	return o.Name
}
