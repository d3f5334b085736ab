#!/usr/bin/env bash
# Usage: test-tagged.sh TAG go test [FLAG...]
# Runs the tests that exist only under a build tag, and not the others of their packages.
set -euo pipefail

tag=$1
shift

test_files() {
  # shellcheck disable=SC2016
  go list "$@" -f '{{$dir := .Dir}}{{range .TestGoFiles}}{{$dir}}/{{.}}{{"\n"}}{{end}}{{range .XTestGoFiles}}{{$dir}}/{{.}}{{"\n"}}{{end}}' ./... | sort
}

packages=()
names=
while read -r file; do
  packages+=("${file%/*}")
  names+=$(sed -n 's/^func \(Test[A-Za-z0-9_]*\)(.*/|\1/p' "$file" | tr -d '\n')
done < <(comm -13 <(test_files) <(test_files -tags "$tag"))

if [[ -z $names ]]; then
  echo "No test has the build tag $tag." >&2
  exit 1
fi
"$@" -tags "$tag" -run "^(${names#|})\$" "${packages[@]}"
