SCHEMA := provider/cmd/pulumi-resource-nomad/schema.json
TFGEN := bin/pulumi-tfgen-nomad

# Go relinks only what has changed, so every build asks it.
GO_BUILD = go build -ldflags "-s -w $(1)" -o $@

.PHONY: provider schema generate_sdks generate_docs generate check_generated

provider: bin/pulumi-resource-nomad ## Build the plugin into bin/ (VERSION: stamp it with that version)

schema: $(TFGEN) ## Write schema.json
	@scripts/when-changed.sh $(SCHEMA) $(TFGEN) .ci-mgmt.yaml docs/snippets -- $(TFGEN) schema

generate_sdks: schema ## Write sdk/
	$(TFGEN) sdks

generate_docs: schema ## Write docs/reference/
	$(TFGEN) reference

generate: generate_sdks generate_docs ## Write every generated file

bin/pulumi-resource-nomad: schema
	@echo "Building the plugin"
	@version=$$(go run ./scripts/version $(VERSION)); \
	$(call GO_BUILD,-X $$(go list -m)/provider/version.Version=$$version) ./provider/cmd/$(@F)

$(TFGEN): FORCE
	@echo "Building the generator (several minutes the first time)"
	@$(GO_BUILD) ./provider/cmd/$(@F)

bin/terraform-provider-nomad: FORCE
	@echo "Building the Terraform provider"
	@$(GO_BUILD) ./upstream/cmd/$(@F)
