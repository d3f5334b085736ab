package pack

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/puluminomad/pulumi-nomad/provider/pack/gitsource"
	"github.com/puluminomad/pulumi-nomad/provider/pack/render"
)

// inputs say which pack to render, and how.
type inputs struct {
	path, source, ref string
	// request lacks the pack's folder, and deployment where it comes from: it may have to be fetched first.
	request           render.Request
	deployment        render.Deployment
	templateDependsOn map[string][]string
	// packUnknown is set in a preview that cannot tell which templates there are.
	packUnknown bool
	// secret is set when the rendered text may hold a secret, and secretRef when the commit may be one.
	secret, secretRef bool
}

// isSecret tells whether an input is a secret that can reach the rendered text.
func isSecret(given resource.PropertyMap, name resource.PropertyKey) bool {
	if !given[name].ContainsSecrets() {
		return false
	}
	if source := revealed(given[name]); name == "source" && source.IsString() {
		// The secret of such a source is its login, which only the git server gets.
		return !gitsource.HasLogin(source.StringValue())
	}
	return true
}

func readInputs(given resource.PropertyMap) (*inputs, error) {
	in := &inputs{secretRef: isSecret(given, "ref") || isSecret(given, "source")}
	for _, name := range []resource.PropertyKey{"path", "source", "ref", "vars", "varFiles", "allowEnv", "deploymentName"} {
		in.secret = in.secret || isSecret(given, name)
	}
	var allowEnv []string
	// What only a check needs can stay unknown in a preview: the update checks again.
	var unchecked bool
	r := &in.request
	fields := map[resource.PropertyKey]struct {
		into    any
		kind    string
		unknown *bool
	}{
		"path":              {&in.path, "a string", &in.packUnknown},
		"source":            {&in.source, "a string", &in.packUnknown},
		"ref":               {&in.ref, "a string", &in.packUnknown},
		"syntax":            {&r.Syntax, "a string", &in.packUnknown},
		"deploymentName":    {&in.deployment.Name, "a string", &r.AllUnknown},
		"varFiles":          {&r.VarFiles, "a list of paths", &r.AllUnknown},
		"allowUnsetVars":    {&r.AllowUnsetVars, "true or false", &r.AllUnknown},
		"ignoreMissingVars": {&r.IgnoreMissingVars, "true or false", &r.AllUnknown},
		"allowFs":           {&r.AllowFS, "true or false", &r.AllUnknown},
		"allowDns":          {&r.AllowDNS, "true or false", &r.AllUnknown},
		"allowEnv":          {&allowEnv, "a list of names", &r.AllUnknown},
		"namespace":         {&in.deployment.Namespace, "a string", &unchecked},
		"region":            {&in.deployment.Region, "a string", &unchecked},
		"templateDependsOn": {&in.templateDependsOn, "a map from a template's name to a list of such names", &unchecked},
	}
	for _, name := range given.StableKeys() {
		switch field, ours := fields[name]; {
		case !ours:
		case given[name].ContainsUnknowns():
			*field.unknown = true
		default:
			if text, err := asJSON(given[name]); err != nil || json.Unmarshal(text, field.into) != nil {
				return nil, fmt.Errorf("`%s` must be %s", name, field.kind)
			}
		}
	}
	r.IgnoreMissingVars = r.IgnoreMissingVars || given["ignoreMissingVars"].ContainsUnknowns()
	r.Env = map[string]string{}
	for _, name := range allowEnv {
		r.Env[name] = os.Getenv(name)
	}
	var err error
	r.WorkDir, err = os.Getwd()
	return in, errors.Join(err, in.readVars(given["vars"]), in.check())
}

func (in *inputs) readVars(given resource.PropertyValue) error {
	r, vars := &in.request, revealed(given)
	switch {
	case vars.IsNull():
		return nil
	case vars.IsComputed():
		r.AllUnknown = true
		return nil
	case !vars.IsObject():
		return errors.New("`vars` must be a map from the names of variables to their values")
	}
	r.Vars = map[string]json.RawMessage{}
	for _, key := range vars.ObjectValue().StableKeys() {
		name, value := string(key), vars.ObjectValue()[key]
		if value.ContainsUnknowns() {
			r.Unknown = append(r.Unknown, name)
			continue
		}
		var err error
		if r.Vars[name], err = asJSON(value); err != nil {
			return fmt.Errorf("variable %q must be made of strings, finite numbers, booleans, lists and maps", name)
		}
		if given.IsSecret() || value.ContainsSecrets() {
			r.Secret = append(r.Secret, name)
		}
	}
	return nil
}

func (in *inputs) check() error {
	switch {
	case !slices.Contains([]string{"", render.V1, render.V2}, in.request.Syntax):
		return fmt.Errorf("`syntax` is %q, and must be %q or %q", in.request.Syntax, render.V2, render.V1)
	case in.path != "" && in.source != "":
		return errors.New("set `path` or `source`, not both")
	case in.path != "" && in.ref != "":
		return errors.New("`ref` belongs to a `source`. A pack at a `path` is used as it is")
	case in.path == "" && in.source == "" && !in.packUnknown:
		return errors.New("set `path` to the pack's folder, or `source` to its git address")
	}
	return nil
}

// revealed takes the secret marks off the outside of a value.
func revealed(value resource.PropertyValue) resource.PropertyValue {
	for value.IsSecret() {
		value = value.SecretValue().Element
	}
	return value
}

// asJSON returns a known value without its secret marks.
func asJSON(value resource.PropertyValue) (json.RawMessage, error) {
	var refusal error
	var plain func(resource.PropertyValue) (any, bool)
	plain = func(v resource.PropertyValue) (any, bool) {
		if v.IsAsset() || v.IsArchive() {
			refusal = errors.ErrUnsupported
		}
		if v.IsSecret() {
			return revealed(v).MapRepl(nil, plain), true
		}
		return nil, false
	}
	text, err := json.Marshal(value.MapRepl(nil, plain))
	return text, errors.Join(refusal, err)
}
