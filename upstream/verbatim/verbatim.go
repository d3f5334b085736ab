// Package verbatim carries text unchanged through Terraform's SDK, which normalises Unicode, and
// through the bridge, which drops the map keys that it uses itself, such as "__meta".
//
// The Pulumi plugin escapes such text on its way in and restores it on its way out, and package codec
// does the reverse at the other end. All other text passes as it is.
package verbatim

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// mark is a noncharacter, which Unicode sets aside for a program's own use.
const mark = "\uFDD0"

var escaped = regexp.MustCompile(mark + `[0-9a-f]{1,6};`)

func escapeRune(r rune) string { return fmt.Sprintf("%s%x;", mark, r) }

// Escape returns a form of text that normalising leaves alone.
func Escape(text string) string {
	if norm.NFC.IsNormalString(text) && !strings.Contains(text, mark) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if r < utf8.RuneSelf {
			out.WriteRune(r)
		} else {
			out.WriteString(escapeRune(r))
		}
	}
	return out.String()
}

// EscapeKey is Escape for the key of a map.
func EscapeKey(key string) string {
	if strings.HasPrefix(key, "__") {
		return escapeRune('_') + Escape(key[1:])
	}
	return Escape(key)
}

// Restore undoes Escape and EscapeKey, also where their result is part of a longer text.
func Restore(text string) string {
	if !strings.Contains(text, mark) {
		return text
	}
	return escaped.ReplaceAllStringFunc(text, func(sequence string) string {
		code, _ := strconv.ParseInt(sequence[len(mark):len(sequence)-1], 16, 32)
		return string(rune(code))
	})
}
