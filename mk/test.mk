# Tests start programs that Go's cache of results knows nothing of, hence -count=1.
GO_TEST := go test -count=1 -timeout 60m

# Tests spend part of their time waiting for Nomad, so one more package runs than there are cores.
PACKAGES_AT_ONCE = $(shell echo $$(($$(getconf _NPROCESSORS_ONLN) + 1)))

.PHONY: test test_unit test_old_cli test_race test_services test_release compat bench lint demo demo_tools test_demo_tools

demo: demo_tools provider bin/demo ## Deploy a job to a private Nomad, change it, and destroy it
	@bin/demo

demo_tools:
	@scripts/demo-tools.sh

test_tools: test_demo_tools bin/demo

# The tests' demo finds the pinned tools as if they were installed.
test_demo_tools: tools
	@PATH="$(CURDIR)/bin:$$PATH" scripts/demo-tools.sh >/dev/null

bin/demo: FORCE
	@echo "Building the demo (seconds)" >&2
	@$(GO_BUILD) ./scripts/demo

test: check_generated test_tools provider ## Run the tests that need no Docker, Java or registry (TESTFLAGS: flags for go test)
	$(GO_TEST) -p $(PACKAGES_AT_ONCE) $(TESTFLAGS) ./...
	cd tools/fetch && $(GO_TEST) $(TESTFLAGS) ./...

# With -short, the harness leaves out each test that would start Nomad or Pulumi.
test_unit: ## Run only the unit tests, which need nothing but Go
	go test -short $(TESTFLAGS) ./internal/... ./upstream/... ./provider/...

test_old_cli: test_tools bin/pulumi-old provider ## Run the tests of stored stacks, ownership and rollouts with the oldest supported CLI
	TEST_WITH_CLI=pulumi-old $(GO_TEST) -p $(PACKAGES_AT_ONCE) $(TESTFLAGS) ./tests/released ./tests/rollout

# The detector needs cgo, and so a C compiler. The packages under tests/ mostly wait for other programs.
# It multiplies memory and time, so the test of what fits the child's cap is left out.
test_race: test_tools provider bin/race/pulumi-resource-nomad ## Run the unit tests and a parallel update under the race detector
	CGO_ENABLED=1 $(GO_TEST) -race -skip FitsTheChildsCap $(TESTFLAGS) ./internal/... ./upstream/... $$(go list ./provider/... | grep -Ev '/(gen|pulumi-tfgen-nomad)$$')
	PLUGIN_UNDER_TEST=race/pulumi-resource-nomad $(GO_TEST) $(TESTFLAGS) ./tests/scale -run '^TestAParallelUpdate$$'

test_services: test_tools service_tools provider ## Run the tests that need Docker, Consul and Vault, as root
	scripts/test-tagged.sh services $(GO_TEST) $(TESTFLAGS)

test_release: tools provider bin/venv bin/node_modules ## Publish to local registries, then install and deploy with no checkout
	$(GO_TEST) -tags release $(TESTFLAGS) ./tests/release

compat: test_tools provider ## Run the checks that need the reference material in SHARED
	@test -d '$(SHARED)/compat' || { echo "Set SHARED to the folder that holds compat/ and jobs/." >&2; exit 1; }
	go run ./scripts/compat '$(SHARED)/compat/pulumi-nomad-2.6.1.json' $(SCHEMA)
	SHARED="$$(cd '$(SHARED)' && pwd)" scripts/test-tagged.sh shared $(GO_TEST) $(TESTFLAGS)

bench: tools bin/plugin-format-2 provider ## Run the benchmarks
	go test -run '^$$' -bench . -timeout 120m -p 1 $(TESTFLAGS) ./...

# The programs that use an SDK are type-checked with it, in tests/sdk.
# golangci-lint caches findings with their files' full paths, so two checkouts cannot share a cache.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/golangci-lint
lint: schema lint_tools ## Run every linter
	bin/golangci-lint run ./...
	cd tools/fetch && ../../bin/golangci-lint run ./...
	cd tools/pulumi && ../../bin/golangci-lint run ./...
	bin/venv/bin/ruff check .
	bin/venv/bin/mypy --strict --cache-dir .cache/mypy-lint examples/*/app.py examples/gated-pipeline/plans.py examples/gated-pipeline/policy/__main__.py
	bin/venv/bin/mypy --strict --cache-dir .cache/mypy-lint examples/job-policy/policy/__main__.py
	bin/shellcheck --external-sources .ci/run $$(git ls-files --cached --others --exclude-standard '*.sh')
	bin/actionlint -shellcheck bin/shellcheck
