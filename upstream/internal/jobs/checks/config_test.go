package checks

import (
	"encoding/json"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hcldec"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/puluminomad/pulumi-nomad/upstream/drivers"
)

func TestKeysAreJudgedAtAnyDepth(t *testing.T) {
	expect(t, new(fakeCluster), map[sample]string{
		{config: "forcePull: true"}:                        `Did you mean "force_pull"?`,
		{config: "working_dir: /a"}:                        `Did you mean "work_dir"?`,
		{config: "network: host"}:                          `The nearest is "network_`,
		{config: "env: [{A: b}]"}:                          "Move env out of config",
		{config: "teleport: true"}:                         "unless a Nomad newer than " + drivers.KnownUpTo,
		{task: "Driver: podman", config: "teleport: true"}: "unless a newer version of its plugin",
		{config: "auth: [{pasword: a}]"}:                   `config.auth.pasword: `,
		{config: "mount: [{target: /a}, {target: /b, bind_options: {propagate: a}}]"}:                      `config.mount[1].bind_options.propagate: `,
		{config: `"//": a comment, labels: [{anything: a}]`}:                                               "",
		{task: "Driver: containerd-driver", config: "imgae: '${a}'"}:                                       "",
		{task: "Driver: raw_exec, Config: {args: [a]}"}:                                                    "config.command: the raw_exec driver needs this key",
		{task: "Driver: qemu, Config: {image_path: ''}"}:                                                   "config.image_path: ",
		{task: "Driver: java, Config: {args: [a]}"}:                                                        "Set jar_path or class",
		{task: "Driver: java, Config: {class: Main}"}:                                                      "",
		{config: "devices: [{container_path: /dev/a}]"}:                                                    "config.devices.host_path: ",
		{group: "Services: [{Connect: {SidecarTask: {Config: {arg: [a]}}}}]"}:                              `task "sidecar_task" config.arg: `,
		{group: "Services: [{Connect: {SidecarTask: {Config: {args: ['${NOMAD_ENVOY_ADMIN_ADDR_a}']}}}}]"}: "",
		{config: "args: a b"}:                                          `a list of strings, and this is a string. Write it as args = [`,
		{config: "shm_size: 1g"}:                                       "needs a number",
		{config: "labels: {a: b}"}:                                     "Put it in brackets",
		{config: "logging: [{type: a}, {type: b}]"}:                    "there are 2",
		{config: `args: "${jsondecode(A)}"`, task: "Env: {A: '[]'}"}:   "",
		{config: `pids_limit: "${NOMAD_CPU_LIMIT}", tty: "${meta.a}"`}: "",
	})
}

// clientSpec is how a client reads the keys.
func clientSpec(keys []drivers.Key) hcldec.ObjectSpec {
	types := map[drivers.Type]cty.Type{
		drivers.String: cty.String, drivers.Number: cty.Number, drivers.Bool: cty.Bool, drivers.StringList: cty.List(cty.String),
		drivers.StringMaps: cty.List(cty.Map(cty.String)), drivers.NumberMaps: cty.List(cty.Map(cty.Number)), drivers.Any: cty.DynamicPseudoType,
	}
	spec := hcldec.ObjectSpec{}
	for _, key := range keys {
		switch key.Type {
		case drivers.Block:
			spec[key.Name] = &hcldec.BlockSpec{TypeName: key.Name, Nested: clientSpec(key.Keys)}
		case drivers.BlockList:
			spec[key.Name] = &hcldec.BlockListSpec{TypeName: key.Name, Nested: clientSpec(key.Keys)}
		case drivers.StringBlock:
			spec[key.Name] = &hcldec.BlockAttrsSpec{TypeName: key.Name, ElementType: cty.String}
		default:
			spec[key.Name] = &hcldec.AttrSpec{Name: key.Name, Type: types[key.Type]}
		}
	}
	return spec
}

func TestEveryKeyIsJudgedAsHCLsDecoderJudgesIt(t *testing.T) {
	values := []string{
		`null`, `"a"`, `"1"`, `"true"`, `"${A}"`, `1`, `1.5`, `true`, `[]`, `["a", 1, true, null]`, `[["a"]]`, `{}`, `{"type": "a"}`,
		`[{}]`, `[{}, {}]`, `[{"type": 1}]`, `[{"type": "a"}, {"name": "b"}]`, `[{"type": ["a"]}]`, `[{"type": {"a": "b"}}]`, `[{}, "a"]`,
	}
	variables := &hcl.EvalContext{Variables: map[string]cty.Value{"A": cty.StringVal("1")}}
	for _, driver := range drivers.All() {
		for _, key := range driver.Keys {
			for _, v := range values {
				source := []byte(`{"` + key.Name + `": ` + v + `}`)
				file, diagnostics := hcljson.Parse(source, "")
				require.Empty(t, diagnostics)
				_, diagnostics = hcldec.Decode(file.Body, clientSpec([]drivers.Key{key}), variables)

				subject := groupsOf(sample{task: "Driver: " + driver.Name}.request(t, new(fakeCluster)))[0].tasks()[0]
				subject.Config = nil
				require.NoError(t, json.Unmarshal(source, &subject.Config))
				found := append(unknownKeys(subject), wrongTypes(subject)...)
				assert.Equal(t, diagnostics.HasErrors(), len(found) > 0, "%s %s: %v, but %v", driver.Name, source, diagnostics, found)
			}
		}
	}
}

func TestPortsAreJudgedOnlyWhereTheDriverLooksThemUp(t *testing.T) {
	const bridge = "Networks: [{Mode: bridge, DynamicPorts: [{Label: http}]}]"
	const ownNetwork = "Resources: {Networks: [{DynamicPorts: [{Label: old}]}]}"
	expect(t, new(fakeCluster), map[sample]string{
		{config: "ports: [htpp]"}:                                    `no port with the label "htpp". Did you mean "http"?`,
		{config: "ports: [8080]"}:                                    "Add the port",
		{config: "ports: [htpp]", task: "Driver: podman"}:            `"htpp"`,
		{config: "ports: [htpp], network_mode: host", group: bridge}: `"htpp"`,
		{config: "ports: [htpp]", group: bridge}:                     "",
		{config: "ports: [htpp], network_mode: 'container:a'"}:       "",
		{config: `ports: [http, my-db, "${meta.port}"]`}:             "",
		{config: "ports: [old]", task: ownNetwork}:                   "",
		{config: "port_map: [{old: 80}]", task: ownNetwork}:          "",
		{config: "port_map: [{http: 80}], ports: [http]"}:            "",
		{config: "port_map: [{http: 80}]"}:                           "config.port_map: ",
	})
}

func TestImageNames(t *testing.T) {
	expect(t, new(fakeCluster), map[sample]string{
		{config: "image: Redis:7"}:                                        "lower case",
		{config: "image: 'redis:'"}:                                       "a tag after the colon",
		{config: "image: 'redis:7 '"}:                                     "spaces",
		{config: "image: 'docker://redis'"}:                               "scheme",
		{config: "image: 'redis:7:alpine'"}:                               "[registry/]",
		{config: "image: 'redis:1.0+build'"}:                              "[registry/]",
		{config: "image: 'docker://Redis'", task: "Driver: podman"}:       "lower case",
		{config: "image: 'oci-archive:/a/B.tar'", task: "Driver: podman"}: "",
		{config: "image: 'https://Example.com:5000/a/b_c:V1.0-rc'"}:       "",
		{config: "image: 'redis:${meta.Version}'"}:                        "",
	})
}

func TestInterpolationsAreJudgedByWhatTheTaskMayBeGiven(t *testing.T) {
	args := func(text string) string { return "args: ['" + text + "']" }
	raw := func(text string) string { return "Driver: raw_exec, Config: {command: '" + text + "'}" }
	const connect = "Services: [{Name: api, Connect: {SidecarService: {}}}]"
	const dispatched = "ParameterizedJob: {MetaOptional: [who]}"
	expect(t, new(fakeCluster), map[sample]string{
		{config: args("for f in a; do echo ${f}; done")}: "$$${ in a job file, or with $${ in a spec",
		{config: args("${PORT:-80}")}:                    "reads ${PORT:-80} as its own",
		{config: args("curl -w %{http_code}")}:           "%%%{ in a job file",
		{config: args("${NOMAD_PORT_HTTP}")}:             "no such port. Did you mean ${NOMAD_PORT_http}?",
		{config: args("${NOMAD_ADDR_my-db}")}:            "Did you mean ${NOMAD_ADDR_my_db}?",
		{config: args(`${env["NOMAD_IP_db"]}`)}:          "${NOMAD_IP_db}",
		{config: args("${NOMAD_ALLOCDIR}")}:              "Did you mean ${NOMAD_ALLOC_DIR}?",
		{config: args("${NOMAD_META_who}")}:              "no meta block",
		{config: args("${node.name}")}:                   "${node.name}",
		{config: args("${upper(name)}")}:                 "${name}",
		{config: "labels: [{a: '${b}'}]"}:                "config.labels.a: ",
		{task: raw("${NOMAD_PORT_db}")}:                  "no such port",
		{task: raw("${HOME} ${NOMAD_ADDR} ${a.b}")}:      "",

		{config: args("$${f} $f %%{a} 100% $ {a} ${true ? 1 : absent}")}:                                "",
		{config: args("${NOMAD_HOST_PORT_my_db} ${NOMAD_HOST_IP_my-db} ${NOMAD_TASK_DIR}")}:             "",
		{config: args("${attr.a.b} ${meta.c} ${node.meta.c} ${node.unique.name} ${secret.db.pass}")}:    "",
		{config: args("${node.name} ${A}"), task: "Env: {node.name: a, A: b}"}:                          "",
		{config: args("${NOMAD_META_a_b} ${NOMAD_META_A_B}"), group: "Meta: {a-b: c}"}:                  "",
		{config: args("${NOMAD_META_who}"), job: dispatched}:                                            "",
		{config: args("${NOMAD_UPSTREAM_ADDR_db} ${NOMAD_PORT_connect_proxy_api}"), group: connect}:     "",
		{config: args("${VAULT_TOKEN} ${NOMAD_TOKEN}"), task: "Vault: {}, Identity: {Env: true}"}:       "",
		{config: args("${NVIDIA_VISIBLE_DEVICES}"), task: "Resources: {Devices: [{Name: gpu}]}"}:        "",
		{config: args("${A}"), task: withTemplate("export A=1", "Envvars: true")}:                       "",
		{config: args("${B}"), task: withTemplate("A=1", "Envvars: true")}:                              "${B}",
		{config: args("${A}"), task: withTemplate("A=1", "")}:                                           "${A}",
		{config: args("${B}"), task: withTemplate(`{{ key "env" }}`, "Envvars: true")}:                  "",
		{config: args("${B}"), task: "Templates: [{SourcePath: local/in, DestPath: a, Envvars: true}]"}: "",
		{
			config: args("${NOMAD_PORT_other_old}"),
			group:  "Tasks: [{Name: other, Resources: {Networks: [{DynamicPorts: [{Label: old}]}]}}]",
		}: "",
	})
}
