package render

import (
	"reflect"
	"slices"
	"strings"
	"text/template"
	"time"
)

// warnOfUnsteady makes sprig's random and clock functions warn when they are called. A call that a
// variable has switched off, as in `if not (var "id" .)`, then gives no warning.
func (r *renderer) warnOfUnsteady(functions template.FuncMap) {
	watch := func(unsteady func(args []reflect.Value) bool, names ...string) {
		for _, name := range names {
			function := reflect.ValueOf(functions[name])
			functions[name] = reflect.MakeFunc(function.Type(), func(args []reflect.Value) []reflect.Value {
				if unsteady(args) {
					r.result.warn("%s calls %s, which gives another result at each run%s.", r.running, name, consequence(r.running))
				}
				return function.Call(args)
			}).Interface()
		}
	}
	watch(func([]reflect.Value) bool { return true },
		"now", "ago", "uuidv4", "shuffle", "randInt", "randBytes", "randAlpha", "randAlphaNum", "randAscii", "randNumeric",
		"bcrypt", "htpasswd", "encryptAES", "genPrivateKey", "genCA", "genCAWithKey",
		"genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey")
	// These take the present for an argument that is no time.
	watch(func(args []reflect.Value) bool { return !slices.ContainsFunc(args, isMoment) },
		"date", "dateInZone", "date_in_zone", "htmlDate", "htmlDateInZone")
	// Of a time, this rounds how long ago it was.
	watch(func(args []reflect.Value) bool { _, isTime := args[0].Interface().(time.Time); return isTime }, "durationRound")
}

func isMoment(argument reflect.Value) bool {
	switch argument.Interface().(type) {
	case time.Time, *time.Time, int, int32, int64:
		return true
	}
	return false
}

func consequence(templateName string) string {
	if strings.HasSuffix(templateName, jobSuffix) {
		return ", so every update redeploys the job. Give the value in `vars` if the pack has a variable for it"
	}
	return ""
}
