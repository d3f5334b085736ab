ENGINE_TOOLS := bin/nomad bin/pulumi bin/pulumi-engine bin/pulumi-language-yaml
TEST_TOOLS := bin/nomad-old bin/tofu bin/pulumi-language-python bin/venv bin/node_modules
SERVICE_TOOLS := bin/docker-engine bin/consul bin/vault
LINT_TOOLS := bin/golangci-lint bin/actionlint bin/shellcheck

.PHONY: tools test_tools service_tools lint_tools

tools: $(ENGINE_TOOLS) ## Put Nomad, the Pulumi CLI and its YAML host in bin/ (NOMAD_BIN: use that Nomad)

test_tools: tools $(TEST_TOOLS) bin/terraform-provider-nomad ## Put all that the tests need in bin/

service_tools: $(SERVICE_TOOLS) ## Put a private Docker, Consul and Vault in bin/

lint_tools: $(LINT_TOOLS) bin/venv bin/node_modules

$(ENGINE_TOOLS) $(TEST_TOOLS) $(SERVICE_TOOLS) $(LINT_TOOLS) bin/pulumi-old: FORCE
	@scripts/tool.sh $(@F)
