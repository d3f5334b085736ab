SCHEMA := provider/cmd/pulumi-resource-nomad/schema.json
TFGEN := bin/pulumi-tfgen-nomad

# Go relinks only what has changed, so every build asks it.
GO_BUILD = go build -ldflags "-s -w $(1)" -o $@

# Its arguments are variables and flags for go build.
BUILD_PLUGIN = version=$$(go run ./scripts/version $(VERSION)); \
	$(1) $(call GO_BUILD,-X $$(go list -m)/provider/version.Version=$$version) $(2) ./provider/cmd/$(@F)

.PHONY: provider schema generate_sdks generate_docs generate check_generated install_plugin

provider: bin/pulumi-resource-nomad ## Build the plugin into bin/ (VERSION: stamp it with that version)

schema: $(TFGEN) ## Write schema.json
	@scripts/when-changed.sh $(SCHEMA) $(TFGEN) .ci-mgmt.yaml docs/snippets -- $(TFGEN) schema

generate_sdks: schema ## Write sdk/
	$(TFGEN) sdks

generate_docs: schema ## Write docs/reference/ and the pages for Pulumi's Registry
	$(TFGEN) reference

generate: generate_sdks generate_docs ## Write every generated file

check_generated: $(TFGEN) ## Fail if schema.json, sdk/ or docs/reference/ is stale
	$(TFGEN) check
	@scripts/check-committed.sh $(SCHEMA) sdk docs/reference docs/_index.md docs/installation-configuration.md

install_plugin: provider ## Install the plugin for your own Pulumi CLI
	pulumi plugin install resource nomad "$$(go run ./scripts/version $(VERSION))" --reinstall --file bin/pulumi-resource-nomad

# schema.json is committed, so the plugin needs no generator. check_generated fails if it is stale.
bin/pulumi-resource-nomad: FORCE
	@echo "Building the plugin (a few minutes the first time, then seconds)" >&2
	@$(call BUILD_PLUGIN)

bin/race/pulumi-resource-nomad: FORCE
	@echo "Building the plugin with the race detector (several minutes the first time)" >&2
	@$(call BUILD_PLUGIN,CGO_ENABLED=1,-race)

$(TFGEN): FORCE
	@echo "Building the generator (several minutes the first time)" >&2
	@$(GO_BUILD) ./provider/cmd/$(@F)

bin/terraform-provider-nomad: FORCE
	@echo "Building the Terraform provider" >&2
	@$(GO_BUILD) ./upstream/cmd/$(@F)
