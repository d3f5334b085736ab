# What the tests of the SDKs and the examples run programs with.
.PHONY: test_java build_dotnet compile_go_sdk

test_tools: bin/sdk-python bin/sdk-nodejs bin/sdk-published compile_go_sdk

# Without this, each test of a Go program would compile the SDK, all at the same time.
compile_go_sdk:
	@go -C sdk build ./...

test_java: tools provider bin/sdk-java bin/pulumi-language-java ## Compile the Java SDK and its examples, and run one (needs a JDK and Maven)
	scripts/test-tagged.sh java $(GO_TEST) $(TESTFLAGS)

build_dotnet: ## Compile the C# SDK and its example (needs .NET 8 and NuGet)
	dotnet build examples/first-job-csharp

bin/sdk-python: bin/venv FORCE
	@scripts/when-changed.sh $@/pyvenv.cfg sdk/python tools/python scripts/prepare-sdk.sh -- scripts/prepare-sdk.sh python

bin/sdk-nodejs: bin/node_modules FORCE
	@scripts/when-changed.sh $@ sdk/nodejs tools/node scripts/prepare-sdk.sh -- scripts/prepare-sdk.sh nodejs

bin/sdk-java: FORCE
	@scripts/when-changed.sh $@ sdk/java scripts/prepare-sdk.sh -- scripts/prepare-sdk.sh java

bin/pulumi-language-java: FORCE
	@$(GO_BUILD) github.com/pulumi/pulumi-java/pkg/cmd/$(@F)

bin/sdk-published: bin/venv FORCE
	@scripts/when-changed.sh $@/pulumi_nomad/py.typed scripts/prepare-sdk.sh -- scripts/prepare-sdk.sh published
