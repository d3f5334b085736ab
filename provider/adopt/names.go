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
type namer map[string]int

// name returns words that say what the object is called and what it is, such as shop-web-job.
func (taken namer) name(called, suffix string) string {
	base := strings.TrimSuffix(slug(called), "-"+suffix) + "-" + suffix
	if base = strings.TrimPrefix(base, "-"); base == suffix || base[0] <= '9' {
		base = "nomad-" + base
	}
	// A base ends in a letter, so a name with a number is never another object's base.
	key := strings.ReplaceAll(base, "-", "")
	if taken[key]++; taken[key] > 1 {
		return base + "-" + strconv.Itoa(taken[key])
	}
	return base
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
