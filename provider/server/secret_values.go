package server

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"
)

// On the wire a secret is an object with a signature and the value.
const secretValueKey = "value"

func isSecret(value *structpb.Value) bool {
	return value.GetStructValue().GetFields()[resource.SigKey].GetStringValue() == resource.SecretSig
}

func makeSecret(value *structpb.Value) *structpb.Value {
	if isSecret(value) {
		return value
	}
	return structpb.NewStructValue(&structpb.Struct{Fields: map[string]*structpb.Value{
		resource.SigKey: structpb.NewStringValue(resource.SecretSig),
		secretValueKey:  value,
	}})
}

func children(value *structpb.Value) []*structpb.Value {
	if isSecret(value) {
		return []*structpb.Value{value.GetStructValue().GetFields()[secretValueKey]}
	}
	if object := value.GetStructValue(); object != nil {
		return slices.Collect(maps.Values(object.GetFields()))
	}
	return value.GetListValue().GetValues()
}

func holdsSecret(value *structpb.Value) bool {
	return isSecret(value) || slices.ContainsFunc(children(value), holdsSecret)
}

// revealed returns a copy of properties without secret marks.
func revealed(properties *structpb.Struct) *structpb.Struct {
	if properties == nil {
		return nil
	}
	fields := make(map[string]*structpb.Value, len(properties.GetFields()))
	for name, value := range properties.GetFields() {
		fields[name] = revealedValue(value)
	}
	return &structpb.Struct{Fields: fields}
}

func revealedValue(value *structpb.Value) *structpb.Value {
	switch {
	case isSecret(value):
		return revealedValue(children(value)[0])
	case value.GetStructValue() != nil:
		return structpb.NewStructValue(revealed(value.GetStructValue()))
	case value.GetListValue() != nil:
		list := &structpb.ListValue{}
		for _, item := range value.GetListValue().GetValues() {
			list.Values = append(list.Values, revealedValue(item))
		}
		return structpb.NewListValue(list)
	default:
		return value
	}
}

// copyMarks makes secret in target what is secret in source, as the engine would. A secret in a
// list marks the whole list, whose order may have changed.
func copyMarks(target, source *structpb.Struct) {
	for name, from := range source.GetFields() {
		to, ok := target.GetFields()[name]
		switch {
		case !ok || isSecret(to):
		case to.GetStructValue() != nil && from.GetStructValue() != nil && !isSecret(from):
			copyMarks(to.GetStructValue(), from.GetStructValue())
		case holdsSecret(from):
			target.Fields[name] = makeSecret(to)
		}
	}
}

// Secrets shorter than minScrubLength are in every text. Those shorter than wordLength are hidden
// only where they stand as a word.
const (
	minScrubLength = 3
	wordLength     = 8
)

// scrub hides in message every string that is secret in values.
func scrub(message string, values []*structpb.Value) string {
	texts := secretStrings(values, false)
	// Longest first, so that a secret inside another does not leave the rest of that one standing.
	slices.SortFunc(texts, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, text := range texts {
		quoted := strconv.Quote(text)
		for _, form := range []string{text, quoted[1 : len(quoted)-1]} {
			switch {
			case len(form) < minScrubLength || !strings.Contains(message, form):
			case len(form) < wordLength:
				word := regexp.MustCompile(`(^|[^\w\[])` + regexp.QuoteMeta(form) + `($|\W)`)
				message = word.ReplaceAllString(message, "${1}[secret]${2}")
			default:
				message = strings.ReplaceAll(message, form, "[secret]")
			}
		}
	}
	return message
}

func secretStrings(values []*structpb.Value, insideSecret bool) []string {
	var texts []string
	for _, value := range values {
		if text := strings.TrimSpace(value.GetStringValue()); insideSecret && text != "" {
			texts = append(texts, text)
		}
		texts = append(texts, secretStrings(children(value), insideSecret || isSecret(value))...)
	}
	return texts
}
