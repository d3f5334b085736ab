# Tests start programs that Go's cache of results knows nothing of, hence -count=1.
GO_TEST := go test -count=1 -timeout 60m

.PHONY: test test_release compat bench lint demo

demo: tools provider bin/demo ## Deploy a job to a private Nomad, change it, and destroy it
	@bin/demo

test_tools: bin/demo

bin/demo: FORCE
	@$(GO_BUILD) ./scripts/demo

test: check_generated test_tools provider ## Run the tests (TESTFLAGS: flags for go test)
	$(GO_TEST) $(TESTFLAGS) ./...
	cd tools/fetch && $(GO_TEST) $(TESTFLAGS) ./...

test_release: tools provider bin/venv bin/node_modules ## Publish to local registries, then install and deploy with no checkout
	$(GO_TEST) -tags release $(TESTFLAGS) ./tests/release

compat: test_tools provider ## Run the checks that need the reference material in SHARED
	@test -d '$(SHARED)/compat' || { echo "Set SHARED to the folder that holds compat/ and jobs/." >&2; exit 1; }
	go run ./scripts/compat '$(SHARED)/compat/pulumi-nomad-2.6.1.json' $(SCHEMA)
	SHARED="$$(cd '$(SHARED)' && pwd)" scripts/test-tagged.sh shared $(GO_TEST) $(TESTFLAGS)

bench: tools provider ## Run the benchmarks
	go test -run '^$$' -bench . -timeout 60m -p 1 $(TESTFLAGS) ./...

# The programs that use an SDK are type-checked with it, in tests/sdk.
lint: schema lint_tools ## Run every linter
	bin/golangci-lint run ./...
	cd tools/fetch && ../../bin/golangci-lint run ./...
	bin/venv/bin/ruff check .
	bin/venv/bin/mypy --strict --cache-dir .cache/mypy-lint examples/*/app.py
	bin/shellcheck --external-sources .ci/run $$(git ls-files --cached --others --exclude-standard '*.sh')
	bin/actionlint -shellcheck bin/shellcheck
