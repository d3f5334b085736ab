package histories_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/engine"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy/deploytest"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"gopkg.in/yaml.v3"
)

// declaration is a resource in a program.
type declaration struct {
	name, object  string
	note, trigger int
	// elsewhere gives it a provider of its own, with another address of the cluster.
	elsewhere bool
	// formerly is its alias.
	formerly string
}

// firstName is the name of a program's resource until it is renamed.
const firstName = "r0"

// stack is a program and its state.
type stack struct {
	world *world
	name  string
	gate  *gate
	state *deploy.Snapshot
	// program is empty before the first up and after a destroy. An up then declares retired again.
	program []declaration
	retired declaration
	names   int
}

func newStack(w *world, name string) *stack {
	s := &stack{world: w, name: name, gate: &gate{world: w}, retired: declaration{name: firstName, object: w.objects()[0], note: 1}}
	if w.subject.runs {
		s.retired.object += name
	}
	return s
}

func (s *stack) urn(name string) resource.URN {
	return resource.NewURN(tokens.QName(s.name), tokens.PackageName(s.world.name), "", tokens.Type(s.world.subject.token), name)
}

// stored returns the resources of the state that stand for something in Nomad.
func (s *stack) stored() (found []*resource.State) {
	if s.state != nil {
		for _, r := range s.state.Resources {
			if isNomads(r) {
				found = append(found, r)
			}
		}
	}
	return found
}

func isNomads(r *resource.State) bool { return r.Custom && r.Type.Package() == "nomad" }

func (s *stack) stores(name string) bool {
	return slices.ContainsFunc(s.stored(), func(r *resource.State) bool { return r.URN == s.urn(name) && !r.Delete })
}

// can tells whether an action makes sense now.
func (s *stack) can(st step) bool {
	declared := len(s.program) > 0
	first := s.retired
	if declared {
		first = s.program[0]
	}
	switch {
	case !st.has("up"):
		return len(s.stored()) > 0 || declared && st.has("destroy")
	case st.has("import"):
		return s.world.look(first.object).exists && (!s.stores(first.name) || st.has("twin")) && len(s.program) < 2
	case !declared:
		return slices.Contains([]string{"up", "up edit", "up edit adoptExisting"}, st.action)
	case st.has("twin"):
		return len(s.program) < 2
	case st.has("drop"):
		return len(s.program) == 2
	case st.has("trigger"):
		return s.stores(first.name)
	case st.has("--replace"):
		// The shell that stands in for the CLI is the parent of one provider only.
		return s.stores(first.name) && !st.has("rename") && !st.has("switch") && !s.hasTwoProviders()
	}
	return true
}

func (s *stack) hasTwoProviders() bool {
	return slices.ContainsFunc(s.program, func(d declaration) bool { return d.elsewhere }) ||
		slices.ContainsFunc(s.state.Resources, func(r *resource.State) bool { return r.URN.Name() == otherProvider })
}

// edit applies an up's words to the program. Most apply to its first resource.
func (s *stack) edit(st step) {
	if len(s.program) == 0 {
		s.program = []declaration{s.retired}
	}
	for _, word := range strings.Fields(st.action) {
		switch first := &s.program[0]; word {
		case "edit":
			for i := range s.program {
				s.program[i].note++
			}
		case "move":
			objects := s.world.objects()
			first.object = objects[1-slices.Index(objects, first.object)]
		case "rename":
			first.name, first.formerly = s.newName(), ""
		case "undo":
			first.name = firstName
		case "alias":
			first.name, first.formerly = s.newName(), first.name
		case "trigger":
			first.trigger++
		case "switch":
			first.elsewhere = !first.elsewhere
		case "twin":
			twin := *first
			twin.name, twin.formerly = s.newName(), ""
			s.program = append([]declaration{twin}, s.program...)
		case "drop":
			s.program = s.program[:1]
		}
	}
	s.retired = s.program[0]
	s.retired.formerly = ""
}

func (s *stack) newName() string {
	s.names++
	return fmt.Sprint("r", s.names)
}

// prepare edits the program, and returns the step's command.
func (s *stack) prepare(st step) *command {
	w := s.world
	c := &command{
		project: w.name, stack: s.name, state: s.state,
		settings: config.Map{
			config.MustMakeKey("nomad", "address"):  config.NewValue(s.gate.address(0)),
			config.MustMakeKey("nomad", "secretId"): config.NewValue(w.cluster.Token),
		},
		launcher: launcher{program: w.plugin, apart: st.kills() || w.subject.token == packToken},
		options:  engine.UpdateOptions{Refresh: st.has("--refresh"), ContinueOnError: st.has("--continue-on-error")},
		program:  func(_ plugin.RunInfo, monitor *deploytest.ResourceMonitor) error { return s.declare(monitor, st) },
	}
	if st.has("adoptExisting") {
		c.settings[config.MustMakeKey("nomad", "adoptExisting")] = config.NewValue("true")
	}
	switch {
	case st.has("destroy"):
		c.operation, s.program = engine.Destroy, nil
	case st.has("refresh"):
		c.operation = engine.Refresh
	default:
		c.operation = engine.Update
		s.edit(st)
		s.target(c, st)
	}
	return c
}

// target sets the flags that take URNs. "new" is the program's first resource, "old" those that it no
// longer has, and "dependency" a new resource on which the first depends.
func (s *stack) target(c *command, st step) {
	urns := map[string][]resource.URN{
		"new":          {s.urn(s.program[0].name)},
		dependencyName: {resource.NewURN(tokens.QName(s.name), tokens.PackageName(s.world.name), "", failingType, dependencyName)},
	}
	for _, r := range s.stored() {
		if !slices.ContainsFunc(s.program, func(d declaration) bool { return r.URN == s.urn(d.name) || r.URN == s.urn(d.formerly) }) {
			urns["old"] = append(urns["old"], r.URN)
		}
	}
	for _, word := range strings.Fields(st.action) {
		switch flag, which, _ := strings.Cut(word, "="); flag {
		case "--target":
			c.options.Targets = deploy.NewUrnTargetsFromUrns(urns[which])
		case "--exclude":
			c.options.Excludes = deploy.NewUrnTargetsFromUrns(urns[which])
		case "--replace":
			c.options.ReplaceTargets = deploy.NewUrnTargetsFromUrns(urns["new"])
			c.launcher.cli = s.world.standIn(urns["new"], s.state)
		}
	}
}

const otherProvider, dependencyName = "other", "dependency"

// declare runs the program. Each resource waits for the one before, which is the order that shows a provider the least.
func (s *stack) declare(monitor *deploytest.ResourceMonitor, st step) error {
	w := s.world
	var failed []resource.URN
	if st.has("--continue-on-error") || st.has("--exclude=dependency") {
		dependency, err := monitor.RegisterResource(failingType, dependencyName, true, deploytest.ResourceOptions{SupportsResultReporting: true})
		if err != nil {
			return err
		}
		failed = []resource.URN{dependency.URN}
	}
	var elsewhere string
	for i, d := range s.program {
		var inputs map[string]any
		if err := yaml.Unmarshal([]byte(w.fill(w.subject.inputs, d.object, d.note)), &inputs); err != nil {
			return err
		}
		options := deploytest.ResourceOptions{
			Inputs: resource.NewPropertyMapFromMap(inputs), Remote: w.subject.token == packToken, SupportsResultReporting: true,
		}
		if !options.Remote {
			options.ReplacementTrigger = resource.NewProperty(float64(d.trigger))
		}
		if d.formerly != "" {
			options.Aliases = []*rpc.Alias{{Alias: &rpc.Alias_Urn{Urn: string(s.urn(d.formerly))}}}
		}
		if d.elsewhere {
			var err error
			if elsewhere, err = s.declareProvider(monitor, st, elsewhere); err != nil {
				return err
			}
			options.Provider = elsewhere
		}
		if i == 0 {
			s.addOptions(&options, d, st, failed)
		}
		if _, err := monitor.RegisterResource(tokens.Type(w.subject.token), d.name, !options.Remote, options); err != nil {
			return err
		}
	}
	if st.has("failing") {
		// The update ends after the creates, and before the deletes.
		_, err := monitor.RegisterResource(failingType, "last", true)
		return err
	}
	return nil
}

// addOptions adds what the first resource has for this one command.
func (s *stack) addOptions(options *deploytest.ResourceOptions, d declaration, st step, failed []resource.URN) {
	// An excluded resource only gives an input. With dependsOn, the engine would store a state that it refuses.
	if !st.has("--exclude=dependency") {
		options.Dependencies = failed
	}
	if st.has("import") {
		options.ImportID = resource.ID(s.world.fill(s.world.subject.importID, d.object, d.note))
	}
	if st.has("deleteBeforeReplace") {
		options.DeleteBeforeReplace = new(true)
	}
	if st.has("replaceOnChanges") {
		options.ReplaceOnChanges = []string{"*"}
	}
	// The output of a failed resource is unknown in some languages, and absent in others.
	if failed != nil && (st.has("unknown") || st.has("skipped")) {
		options.PropertyDeps = map[resource.PropertyKey][]resource.URN{"vars": failed}
		variables := options.Inputs["vars"].ObjectValue()
		delete(variables, "id")
		if st.has("unknown") {
			variables["id"] = resource.MakeComputed(resource.NewProperty(""))
		}
	}
}

// declareProvider returns the reference to the second provider, which it declares unless known has it.
func (s *stack) declareProvider(monitor *deploytest.ResourceMonitor, st step, known string) (string, error) {
	if known != "" {
		return known, nil
	}
	settings := map[string]any{"address": s.gate.address(1), "secretId": s.world.cluster.Token}
	if st.has("adoptExisting") {
		settings["adoptExisting"] = "true"
	}
	p, err := monitor.RegisterResource("pulumi:providers:nomad", otherProvider, true,
		deploytest.ResourceOptions{Inputs: resource.NewPropertyMapFromMap(settings)})
	if err != nil {
		return "", err
	}
	return fmt.Sprint(p.URN, "::", cmp.Or(string(p.ID), plugin.UnknownStringValue)), nil
}
