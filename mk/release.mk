.PHONY: build_sdks dist publish publish_plugin upgrade gaps api_gaps rehome

build_sdks: $(TFGEN) bin/venv bin/node_modules ## Build the Python, Node.js and Go SDKs, with packages in bin/sdks/
	@go run ./scripts/dist -version '$(VERSION)' -platforms none -out bin/sdks

dist: $(TFGEN) bin/venv bin/node_modules ## Build release VERSION into dist/ (PLATFORMS: only those)
	@go run ./scripts/dist -version '$(VERSION)' -platforms '$(PLATFORMS)'

publish: bin/venv ## Send the SDKs in dist/ to PyPI and npm, and tag the Go module (DRY_RUN=1: only check)
	@go run ./scripts/publish -version '$(VERSION)' $(if $(filter-out 0 false no,$(DRY_RUN)),-dry-run)

publish_plugin: ## Attach dist/ to the GitHub release of the tag vVERSION
	@scripts/github-release.sh '$(VERSION)' '$(filter-out 0 false no,$(DRY_RUN))'

upgrade: ## Move to the newest dependencies, or to NOMAD_API, BRIDGE and PULUMI, then regenerate and test
	@go run ./scripts/upgrade -nomad-api '$(NOMAD_API)' -bridge '$(BRIDGE)' -pulumi '$(PULUMI)' \
		-against '$(AGAINST)' $(if $(CHECK),-check '$(subst ','\'',$(CHECK))')

gaps: schema bin/tofu bin/terraform-provider-nomad ## List what the Pulumi or Terraform schema in AGAINST has that we lack
	@go run ./scripts/gaps '$(AGAINST)'

api_gaps: schema ## List the fields of nomad/api that no input covers
	@go run ./scripts/gaps -api

rehome: ## Rename everything, after a change of organization or major version in .ci-mgmt.yaml
	@go run ./scripts/rehome
	@$(MAKE) generate
