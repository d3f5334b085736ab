#!/usr/bin/env bash
# Usage: tool.sh NAME
# Links bin/NAME to the pinned version of a tool, after getting it into the cache if it is new.
# Every checkout shares the cache, which TOOLS_CACHE moves.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/versions.sh
source tools/versions.sh

name=$1
cache=${TOOLS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pulumi-nomad}
[[ $cache == /* ]] || cache=$PWD/$cache

fail() {
  echo "$*" >&2
  exit 1
}

link() {
  mkdir -p bin
  [[ $(readlink "bin/$name") == "$1" ]] || ln -sfn "$1" "bin/$name"
}

# provide FOLDER PATH COMMAND...: links PATH in the cache's FOLDER, which COMMAND fills as $dir.
provide() {
  dir=$cache/$1
  if [[ ! -e $dir/.complete ]]; then
    echo "Getting $1 into $cache (once; ${takes:-about a minute})" >&2
    rm -rf "$dir"
    mkdir -p "$dir"
    "${@:3}"
    touch "$dir/.complete"
  fi
  link "$dir/$2"
}

# conda_or PACKAGE VERSION COMMAND...: installs from conda-forge, or else runs COMMAND.
conda_or() {
  local conda
  if conda=$(command -v micromamba || command -v conda); then
    rmdir "$dir"
    if "$conda" create --yes --quiet ${no_dependencies:+--no-deps} --prefix "$dir" --override-channels --channel conda-forge "$1==$2"; then
      return
    fi
    echo "conda-forge did not supply $1 $2 for this machine, so it comes from its makers" >&2
    rm -rf "$dir"
  fi
  mkdir -p "$dir/bin"
  "${@:3}"
}

required_version() { awk -v module="$2" '$1 == module { print $2 } $2 == module { print $3 }' "$1"; }

digest() { cat "$@" | cksum | cut -d ' ' -f 1; }

download_nomad() {
  go -C tools/fetch run . -version "$1" -into "$dir/bin" ||
    fail "Could not get Nomad $1. Install micromamba or conda, or set $2 to a nomad executable."
}

# provide_nomad VERSION VARIABLE: the variable may name an executable to use instead.
provide_nomad() {
  local own=${!2:-}
  if [[ -z $own ]]; then
    provide "nomad-$1" bin/nomad conda_or nomad "$1" download_nomad "$1" "$2"
    return
  fi
  own=$(command -v "$own") && [[ -f $own && -x $own ]] || fail "$2 is ${!2}, which is not an executable."
  [[ $own == /* ]] || own=$PWD/$own
  [[ $own -ef bin/$name ]] || link "$own"
}

download_tofu() {
  go run "github.com/opentofu/tofudl/cmd/tofudl@v$TOFUDL_VERSION" --version "$TOFU_VERSION" --output "$dir/bin/tofu"
}

download_python_host() {
  local release=pulumi-v$PYTHON_HOST_VERSION arch
  arch=$(go env GOARCH)
  curl --fail --silent --show-error --location \
    "https://github.com/pulumi/pulumi/releases/download/v$PYTHON_HOST_VERSION/$release-$(go env GOOS)-${arch/amd64/x64}.tar.gz" |
    tar -xzf - -C "$dir/bin" --strip-components 1 "pulumi/$name" "pulumi/$name-exec" ||
    fail "Could not get Pulumi's Python host. Install micromamba or conda."
}

needs_conda() { fail "Could not get $name. Install micromamba or conda."; }

# Unpacks the distribution's packages with lists of its own, so that nothing is installed on the machine.
unpack_docker() {
  command -v apt-get >/dev/null || fail "Docker for the tests comes from Debian's or Ubuntu's packages, and there is no apt-get."
  local apt=(apt-get -qq -o "Dir::State::Lists=$dir/apt/lists" -o "Dir::Cache=$dir/apt" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$dir/apt/lists/partial" "$dir/bin"
  "${apt[@]}" update
  (cd "$dir/apt" && "${apt[@]}" download docker.io containerd runc tini busybox-static)
  for package in "$dir"/apt/*.deb; do
    dpkg --extract "$package" "$dir/root"
  done
  rm -r "$dir/apt"
  find "$dir/root" -regex '.*/s?bin/[^/]*' -exec ln -sf --target-directory "$dir/bin" {} +
}

go_install() { GOBIN=$dir/bin go install "$1"; }

copy_installed() {
  local installed
  installed=$(command -v "$name") || fail "Install $name with your package manager, or install micromamba."
  ln -s "$installed" "$dir/bin/$name"
}

# go_build MODULE_FOLDER PACKAGE VERSION_VARIABLE VERSION
go_build() {
  go -C "$1" build -ldflags "-s -w -X $3=$4" -o "$dir/$name" "$2"
}

make_venv() {
  python3 -m venv "$dir/venv"
  "$dir/venv/bin/pip" install --quiet --requirement tools/python/requirements.txt
}

install_node_modules() {
  cp tools/node/package.json tools/node/package-lock.json "$dir"
  (cd "$dir" && npm ci --ignore-scripts --no-audit --no-fund --loglevel error)
}

case $name in
nomad) provide_nomad "$NOMAD_VERSION" NOMAD_BIN ;;
nomad-old) provide_nomad "$OLD_NOMAD_VERSION" OLD_NOMAD_BIN ;;
tofu) provide "tofu-$TOFU_VERSION" bin/tofu conda_or opentofu "$TOFU_VERSION" download_tofu ;;
consul) provide "$name-$CONSUL_VERSION" "bin/$name" conda_or "$name" "$CONSUL_VERSION" needs_conda ;;
vault) provide "$name-$VAULT_VERSION" "bin/$name" conda_or "$name" "$VAULT_VERSION" needs_conda ;;
docker-engine) provide "$name-$(digest /etc/os-release)" bin unpack_docker ;;
golangci-lint)
  provide "$name-$GOLANGCI_LINT_VERSION" "bin/$name" conda_or "$name" "$GOLANGCI_LINT_VERSION" \
    go_install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$GOLANGCI_LINT_VERSION"
  ;;
actionlint)
  provide "$name-$ACTIONLINT_VERSION" "bin/$name" conda_or "$name" "$ACTIONLINT_VERSION" \
    go_install "github.com/rhysd/actionlint/cmd/actionlint@v$ACTIONLINT_VERSION"
  ;;
shellcheck) provide "$name-$SHELLCHECK_VERSION" "bin/$name" conda_or "$name" "$SHELLCHECK_VERSION" copy_installed ;;
pulumi | pulumi-old)
  # Each CLI has a module of its own, as it does not compile with the bridge's requirements.
  version=$(required_version "tools/$name/go.mod" github.com/pulumi/pulumi/pkg/v3)
  takes="about five minutes, to compile it"
  provide "$name-$version" "$name" go_build "tools/$name" github.com/pulumi/pulumi/pkg/v3/cmd/pulumi \
    github.com/pulumi/pulumi/sdk/v3/go/common/version.Version "${version#v}"
  ;;
pulumi-engine)
  version=$(required_version tools/pulumi/go.mod github.com/pulumi/pulumi/pkg/v3)
  provide "$name-$version-$(digest tools/pulumi/engine/*.go)" "$name" go_build tools/pulumi ./engine \
    github.com/pulumi/pulumi/sdk/v3/go/common/version.Version "${version#v}"
  ;;
pulumi-language-yaml)
  version=$(required_version go.mod github.com/pulumi/pulumi-yaml)
  takes="a minute or two, to compile it"
  provide "$name-$version-$(required_version go.mod github.com/pulumi/pulumi/pkg/v3)-$(digest tools/yamlhost/*.go)" "$name" \
    go_build . ./tools/yamlhost github.com/pulumi/pulumi-yaml/pkg/version.Version "$version"
  ;;
pulumi-language-python)
  # Its dependencies are a Python and a CLI, which the tests have already.
  no_dependencies=true
  provide "$name-$PYTHON_HOST_VERSION" "bin/$name" conda_or pulumi-sdk-python "$PYTHON_HOST_VERSION" download_python_host
  ;;
venv) provide "python-$(digest tools/python/requirements.txt <(python3 --version))" venv make_venv ;;
node_modules) provide "node-$(digest tools/node/package-lock.json)" node_modules install_node_modules ;;
*) fail "No tool is called $name." ;;
esac
