#!/usr/bin/env bash
# Usage: as-root.sh COMMAND...
# Runs a command as root, which Nomad's client needs on Linux, with your tools and caches. What it
# leaves in those caches and in the checkout is then yours again.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

written=("$PWD" "$(go env GOCACHE)" "$(go env GOMODCACHE)" "$HOME/.npm" "$HOME/.conda"
  "${TOOLS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pulumi-nomad}")

give_back() {
  for folder in "${written[@]}"; do
    [[ ! -e $folder ]] || sudo find "$folder" -user root -exec chown -h "$(id -u):$(id -g)" {} +
  done
}
trap give_back EXIT

sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" "$@"
