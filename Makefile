# `make help` lists the targets. Each file in mk/ holds one group of them.
SHELL := bash
.SHELLFLAGS := -eo pipefail -c
.DEFAULT_GOAL := help
.SUFFIXES:
MAKEFLAGS += --no-print-directory

# Go compiles and tests in parallel by itself, and the order of prerequisites matters here.
.NOTPARALLEL:

export CGO_ENABLED := 0

include $(sort $(wildcard mk/*.mk))

.PHONY: help clean FORCE

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z_]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

clean: ## Remove what was built, except the cache of tools
	rm -rf bin dist .cache
