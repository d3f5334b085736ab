# shellcheck shell=bash disable=SC2034
# Versions of the tools that no manifest pins. The Pulumi CLI's is in pulumi/go.mod, the YAML
# host's in ../go.mod, and those of Python and Node.js packages in python/ and node/.
NOMAD_VERSION=1.11.3
OLD_NOMAD_VERSION=1.9.7
# The oldest CLI that the demo takes from PATH. It is the oldest Pulumi that the Python SDK accepts.
OLD_PULUMI_VERSION=3.231.0
PYTHON_HOST_VERSION=3.125.0
# The last Consul that conda-forge has. Docker is the one of the machine's Debian or Ubuntu release.
CONSUL_VERSION=1.7.3
VAULT_VERSION=1.21.4
TOFU_VERSION=1.11.5
TOFUDL_VERSION=0.0.1
GOLANGCI_LINT_VERSION=2.12.2
ACTIONLINT_VERSION=1.7.12
SHELLCHECK_VERSION=0.11.0
