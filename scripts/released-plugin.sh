#!/usr/bin/env bash
# Usage: released-plugin.sh COMMIT NAME
# Links bin/NAME to the plugin as that commit builds it, for the tests of stored stacks.
set -euo pipefail
cd "$(dirname "$0")/.."

commit=$1
cache=${TOOLS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pulumi-nomad}
[[ $cache == /* ]] || cache=$PWD/$cache
plugin=$cache/plugin-$commit/pulumi-resource-nomad

if [[ ! -x $plugin ]]; then
  echo "Building the plugin of the commit ${commit:0:7} (a few minutes, once)" >&2
  # A shallow clone lacks the commit.
  git cat-file -e "$commit" 2>/dev/null || git fetch --quiet origin "$commit"
  source=$(mktemp -d)
  trap 'rm -rf "$source"' EXIT
  git archive "$commit" | tar -x -C "$source"
  cd "$source"
  go build -ldflags "-s -w -X $(go list -m)/provider/version.Version=$(go run ./scripts/version)" \
    -o "$plugin" ./provider/cmd/pulumi-resource-nomad
  cd "$OLDPWD"
fi
mkdir -p bin
ln -sfn "$plugin" "bin/$2"
