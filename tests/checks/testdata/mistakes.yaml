# Each case is a mistake beside its nearest right form. `fails` is in what the client says of the wrong one.
# A form has HCL for a Docker task's config, for the rest of the task and for its group, or a template's text.
misspelt-key:
  rule: config-key
  fails: imgae
  wrong: {config: 'imgae = "IMAGE"'}
  right: {}
misspelt-inner-key:
  rule: config-key
  fails: disabled
  wrong: {config: 'healthchecks { disabled = true }'}
  right: {config: 'healthchecks { disable = true }'}
no-command:
  rule: config-missing
  fails: '"command" is required'
  wrong: {driver: raw_exec, config: 'args = ["a"]'}
  right: {driver: raw_exec, config: 'command = "/bin/true"'}
no-target:
  rule: config-missing
  fails: Target must not be empty
  wrong: {config: 'mount { type = "tmpfs" }'}
  right: {config: "mount {\ntype = \"tmpfs\"\ntarget = \"/data\"\n}"}
no-device:
  rule: config-missing
  fails: host path must be set
  wrong: {config: 'devices { container_path = "/dev/empty" }'}
  right: {config: "devices {\nhost_path = \"/dev/null\"\ncontainer_path = \"/dev/empty\"\n}"}
text-for-list:
  rule: config-type
  fails: list of string required
  wrong: {config: 'args = "-c true"'}
  right: {config: "args = [\"-c\", true]\nshm_size = \"1000000\"\ntty = \"false\""}
bare-map:
  rule: config-type
  fails: list of map of string required
  wrong: {config: 'labels = merge({ a = "b" })'}
  right: {config: 'labels = [merge({ a = 1 })]'}
unknown-port:
  rule: port-label
  fails: not found, check network block
  wrong: {config: 'ports = ["htpp"]'}
  right: {config: 'ports = ["http"]'}
no-network:
  rule: port-label
  fails: not found, check network block
  wrong: {config: 'ports = ["http"]', group: ' '}
  right: {group: ' '}
port-map:
  rule: port-label
  fails: cannot map group network ports
  wrong: {config: 'port_map { http = 80 }'}
  right: {config: "port_map { http = 80 }\nports = [\"http\"]"}
image-name:
  rule: image-name
  fails: unable to create local docker image
  wrong: {config: 'image = "IMAGE "'}
  right: {config: 'image = "https://IMAGE"'}
host-path:
  rule: host-access
  fails: volumes are not enabled
  wrong: {config: 'volumes = ["FOLDER:/data"]'}
  right: {config: 'volumes = ["local:/data", "../alloc:/shared"]'}
container-path:
  rule: host-access
  fails: volumes are not enabled
  wrong: {config: "mount {\ntype = \"bind\"\nsource = \"${NOMAD_TASK_DIR}\"\ntarget = \"/data\"\n}"}
  right: {config: "mount {\ntype = \"bind\"\nsource = \"local\"\ntarget = \"/data\"\n}"}
docker-volume:
  rule: host-access
  fails: volumes are not enabled
  wrong: {config: "mount {\nsource = \"data\"\ntarget = \"/data\"\n}"}
  right: {config: "mount {\ntype = \"tmpfs\"\ntarget = \"/data\"\n}"}
privileged:
  rule: host-access
  fails: privileged mode is disabled
  wrong: {config: 'privileged = true'}
  right: {config: 'privileged = false'}
shell-variable:
  rule: interpolation
  fails: Unknown variable
  wrong: {config: 'args = ["-c", "f=0; exit ${f}"]'}
  right: {config: 'args = ["-c", "f=0; exit $f"]'}
escaped-once:
  rule: interpolation
  fails: Unknown variable
  wrong: {config: 'args = ["-c", "f=0; exit $${f}"]'}
  right: {config: 'args = ["-c", "f=0; exit $$${f}"]'}
shell-default:
  rule: interpolation
  fails: interpolation expression
  wrong: {config: 'args = ["-c", "exit $${f:-0}"]'}
  right: {config: 'args = ["-c", "exit $$${f:-0}"]'}
percent:
  rule: interpolation
  fails: Invalid template control keyword
  wrong: {config: 'args = ["-c", "echo %%{code}"]'}
  right: {config: 'args = ["-c", "echo %%%{code}"]'}
port-variable:
  rule: interpolation
  fails: Unknown variable
  wrong: {driver: raw_exec, config: "command = \"/bin/true\"\nargs = [\"${NOMAD_PORT_my-db}\"]"}
  right: {driver: raw_exec, config: "command = \"/bin/true\"\nargs = [\"${NOMAD_PORT_my_db} ${NOMAD_HOST_IP_my-db} ${PATH}\"]"}
node-variable:
  rule: interpolation
  fails: Unsupported attribute
  wrong: {config: 'hostname = "${node.name}"'}
  right: {config: 'labels { a = "${node.unique.name} ${attr.kernel.name} ${NOMAD_META_A_B}" }', task: 'meta { a-b = "c" }'}
from-env-template:
  rule: interpolation
  fails: Unknown variable
  wrong: {config: 'labels { a = "${GREETING}" }', env: 'GREETINGS=hi'}
  right: {config: 'labels { a = "${GREETING}" }', env: '{{ "GREETING" }}=hi'}
template-syntax:
  rule: template-syntax
  fails: unexpected EOF
  wrong: {driver: raw_exec, template: '{{ if env "A" }}a'}
  right: {driver: raw_exec, template: '{{ if env "A" }}a{{ end }}'}
other-delimiters:
  rule: template-syntax
  fails: undefined variable
  wrong: {driver: raw_exec, template: '{{ $labels.job }}'}
  right:
    driver: raw_exec
    task: "template {\ndestination = \"local/out\"\nleft_delimiter = \"[[\"\nright_delimiter = \"]]\"\ndata = \"{{ $labels.job }}\"\n}"
template-function:
  rule: template-name
  fails: not defined
  wrong: {driver: raw_exec, template: '{{ if false }}{{ upper "a" }}{{ end }}'}
  right: {driver: raw_exec, template: '{{ sprig_upper "a" }}'}
undefined-template:
  rule: template-name
  fails: not defined
  wrong: {driver: raw_exec, template: '{{ template "a" }}'}
  right: {driver: raw_exec, template: '{{ if false }}{{ template "a" }}{{ end }}'}
env-template:
  rule: env-template
  fails: error parsing env template
  wrong: {driver: raw_exec, env: 'my-key={{ env "NOMAD_DC" }}'}
  right: {driver: raw_exec, env: "export my_key={{ env \"NOMAD_DC\" }}\r\n{{ if false }}\nnever\n{{ end }}"}
no-vault-block:
  rule: vault-block
  fails: vault.read
  wrong: {driver: raw_exec, template: '{{ with secret "secret/data/ready" }}a{{ end }}'}
  right: {driver: raw_exec, template: '{{ with secret "secret/data/ready" }}a{{ end }}', group: 'vault {}'}
missing-variable:
  rule: variable-missing
  fails: nomad.var.block
  wrong: {driver: raw_exec, template: '{{ with nomadVar "nomad/jobs/ID" }}a{{ else }}b{{ end }}'}
  right: {driver: raw_exec, template: '{{ if nomadVarExists "nomad/jobs/ID" }}{{ nomadVar "nomad/jobs/ID" }}{{ end }}'}
# The test ties a policy for team/* to the right form's job.
forbidden-variable:
  rule: variable-access
  fails: nomad.var.block
  wrong: {driver: raw_exec, template: '{{ with nomadVar "team/db" }}{{ .key }}{{ end }}'}
  right: {driver: raw_exec, template: '{{ with nomadVar "team/db" }}{{ .key }}{{ end }}'}
