#!/usr/bin/env bash
# Usage: when-changed.sh OUTPUT INPUT... -- COMMAND...
# Runs the command unless the inputs and the output are as its last run left them. It goes by
# content, since git and `go build` both change the times of files that make would go by.
set -euo pipefail

output=$1
shift
inputs=()
while [[ $1 != -- ]]; do
  inputs+=("$1")
  shift
done
shift

digest() { { find "$@" -type f -exec cksum {} + 2>/dev/null || true; } | sort | cksum; }

stamp=.cache/stamps/${output//\//_}
before=$(digest "${inputs[@]}")
if [[ -f $stamp && $(<"$stamp") == "$before $(digest "$output")" ]]; then
  exit
fi

echo "$*" >&2
"$@"
mkdir -p "${stamp%/*}"
echo "$before $(digest "$output")" >"$stamp"
