#!/usr/bin/env bash
# Links the demo's Nomad, Pulumi CLI and YAML host into bin/demo-tools: those on PATH where their
# versions are supported, and else the pinned ones.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/versions.sh
source tools/versions.sh

mkdir -p bin/demo-tools

link() { ln -sfn "$2" "bin/demo-tools/$1"; }

use_pinned() {
  scripts/tool.sh "$1"
  link "$1" "../$1"
}

# use_installed NAME OLDEST MAJOR: fails, saying why, unless PATH has a supported version.
use_installed() {
  local name=$1 oldest=$2 major=$3 path version
  if ! path=$(command -v "$name"); then
    echo "No $name is on PATH, so the demo takes the pinned one."
    return 1
  fi
  path=$(realpath "$path")
  version=$(PULUMI_SKIP_UPDATE_CHECK=true "$path" version 2>/dev/null | grep -Eo '[0-9]+\.[0-9]+\.[0-9]+' | sed -n 1p) || true
  if [[ ${version%%.*} != "$major" ]] || ! printf '%s\n' "$oldest" "$version" | sort --check=quiet --version-sort; then
    echo "$path is ${version:-of no known version}, and the demo needs $oldest or a later $major.x, so it takes the pinned one."
    return 1
  fi
  echo "Using $name $version at $path"
  link "$name" "$path"
}

# Pulumi's installers put the language hosts beside the CLI.
use_installed_host() {
  local path
  path=$(PATH=$(dirname "$(realpath bin/demo-tools/pulumi)"):$PATH command -v pulumi-language-yaml) || {
    echo "That Pulumi has no YAML host, so the demo takes the pinned one."
    return 1
  }
  link pulumi-language-yaml "$(realpath "$path")"
}

if [[ -n ${NOMAD_BIN:-} ]]; then
  echo "Using NOMAD_BIN, $NOMAD_BIN"
  use_pinned nomad
else
  use_installed nomad "$OLD_NOMAD_VERSION" "${NOMAD_VERSION%%.*}" || use_pinned nomad
fi

if use_installed pulumi "$OLD_PULUMI_VERSION" "${OLD_PULUMI_VERSION%%.*}"; then
  use_installed_host || use_pinned pulumi-language-yaml
else
  use_pinned pulumi
  use_pinned pulumi-language-yaml
fi
