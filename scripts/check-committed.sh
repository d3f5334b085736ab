#!/usr/bin/env bash
# Usage: check-committed.sh GENERATED_PATH...
# `make generate` rewrites files in place, so a stale commit can have a fresh working tree. It shows
# as generated files that differ from git's while their sources do not.
set -euo pipefail

git rev-parse --verify --quiet HEAD >/dev/null 2>&1 || exit 0
git diff --quiet HEAD -- . "${@/#/:(exclude)}" || exit 0

stale=$(git diff --name-only -- "$@" && git ls-files --others --exclude-standard -- "$@")
if [[ -n $stale ]]; then
  printf '%s\n' "These generated files are stale in git. Run 'make generate' and commit the result." "$stale" >&2
  exit 1
fi
