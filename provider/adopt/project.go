package adopt

import (
	"slices"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/provider/codegen"
)

// project is a program in no language yet, with its job files. Making it takes no request.
type project struct {
	codegen.Program
	draft
	files   map[string]string
	secrets []secret

	names map[*object]string
	index map[address][]*object
	// plugins has the jobs that run each CSI plugin.
	plugins map[string][]*object
	done    map[*object]bool
}

// address is how one object names another. Host volumes on different nodes can share one.
type address struct{ kind, namespace, name string }

// secret is a key of the stack's configuration, and the object that has its value.
type secret struct {
	key string
	of  *object
}

// draft is what a project starts from.
type draft struct {
	name string
	// types has the Pulumi type of each Terraform resource.
	types   map[string]string
	protect bool
	// taken and jobFiles have the names that are in use.
	taken    namer
	jobFiles map[string]bool
}

// newProject declares the objects.
func newProject(from draft, objects []*object) *project {
	p := &project{
		Program: codegen.Program{Name: from.name}, draft: from, files: map[string]string{},
		names: map[*object]string{}, index: map[address][]*object{}, plugins: map[string][]*object{}, done: map[*object]bool{},
	}
	for _, o := range objects {
		p.names[o] = p.taken.name(o.called(), o.kind.suffix)
		at := address{o.kind.flag, o.Namespace, o.Name}
		p.index[at] = append(p.index[at], o)
		// A plugin that mounts volumes itself could close a circle.
		if len(o.job.Volumes) == 0 {
			for _, plugin := range o.job.Plugins {
				p.plugins[plugin] = append(p.plugins[plugin], o)
			}
		}
	}
	for _, o := range objects {
		p.declare(o)
	}
	return p
}

// declaration is a resource in the making.
type declaration struct {
	codegen.Resource
	*project
	object *object
	// referred are the objects whose outputs the inputs use.
	referred []*object
}

// declare adds an object's resource, after those that it needs.
func (p *project) declare(o *object) {
	if p.done[o] {
		return
	}
	p.done[o] = true
	d := &declaration{project: p, object: o}
	d.Resource = codegen.Resource{Type: p.types[o.resource], Name: p.names[o], Inputs: o.inputs, Import: o.ID, Protect: p.protect}
	switch o.kind.flag {
	case jobKind:
		d.job()
	case variableKind:
		d.Inputs["items"], d.IgnoreChanges = d.secret("Items"), []string{"items"}
	case authMethodKind:
		d.authSecrets()
	case bindingRuleKind:
		granted := map[any]string{api.ACLBindingRuleBindTypeRole: roleKind, api.ACLBindingRuleBindTypePolicy: policyKind}
		d.refer(d.Inputs, link{[]string{"bindName"}, granted[d.Inputs["bindType"]]})
	case csiVolumeKind:
		plugin, _ := d.Inputs["pluginId"].(string)
		d.dependOn(p.plugins[plugin])
	case hostVolumeKind:
		d.hostVolume()
	}
	for _, l := range o.kind.links {
		d.refer(d.Inputs, l)
	}
	d.DependsOn = slices.DeleteFunc(d.DependsOn, func(name string) bool {
		return slices.ContainsFunc(d.referred, func(other *object) bool { return p.names[other] == name })
	})
	p.Resources = append(p.Resources, d.Resource)
}

// refer puts outputs in place of the names that a link leads to.
func (d *declaration) refer(value any, l link) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			d.refer(item, l)
		}
	case map[string]any:
		if len(l.path) > 1 {
			d.refer(value[l.path[0]], link{l.path[1:], l.to})
		} else if name, isText := value[l.path[0]].(string); isText {
			value[l.path[0]] = d.output(address{kind: l.to, name: name})
		}
	}
}

// output returns the output that gives an object's name, or the name if the program lacks the object.
func (d *declaration) output(at address) any {
	if len(d.index[at]) == 0 {
		return at.name
	}
	target, property := d.index[at][0], "name"
	if at.kind == csiVolumeKind {
		property = "volumeId"
	}
	d.declare(target)
	d.referred = append(d.referred, target)
	return codegen.Output{Resource: d.names[target], Property: property}
}

func (d *declaration) dependOn(targets []*object) {
	for _, target := range targets {
		if d.declare(target); !slices.Contains(d.DependsOn, d.names[target]) {
			d.DependsOn = append(d.DependsOn, d.names[target])
		}
	}
}

func (d *declaration) secret(what string) codegen.Secret {
	key := codegen.Identifier(d.taken.numbered(d.Name + "-" + what))
	d.secrets = append(d.secrets, secret{key, d.object})
	return codegen.Secret(key)
}

// authSecrets goes by the method's other settings, since an import gives no sign of a secret.
func (d *declaration) authSecrets() {
	config, _ := d.Inputs["config"].(map[string]any)
	assertion, _ := config["oidcClientAssertion"].(map[string]any)
	if config["oidcClientId"] != nil && (assertion == nil || assertion["keySource"] == string(api.OIDCKeySourceClientSecret)) {
		config["oidcClientSecret"] = d.secret("ClientSecret")
	}
	if key, isSet := assertion["privateKey"].(map[string]any); isSet && key["pemKeyFile"] == nil {
		key["pemKey"] = d.secret("PemKey")
	}
}

func (d *declaration) hostVolume() {
	if d.object.resource != madeHostVolume {
		return
	}
	d.Comment = "Deleting this resource deletes the volume's data."
	// Another cluster has other nodes, so the node is named only to tell volumes of one name apart.
	if len(d.index[address{hostVolumeKind, d.object.Namespace, d.object.Name}]) == 1 {
		delete(d.Inputs, "nodeId")
	}
}
