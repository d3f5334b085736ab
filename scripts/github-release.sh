#!/usr/bin/env bash
# Usage: github-release.sh VERSION [DRY_RUN]
# Attaches dist/ to the release of a tag, where the Pulumi CLI looks for the plugin by default.
set -euo pipefail

tag=v$(go run ./scripts/version "$1")
if ! compgen -G "dist/pulumi-resource-*-$tag-*.tar.gz" >/dev/null; then
  echo "dist/ holds no plugin of $tag: run 'make dist VERSION=$1' first." >&2
  exit 1
fi
if [[ -n ${2:-} ]]; then
  printf "Would attach to $tag: %s\n" dist/*
  exit
fi

if gh release view "$tag" >/dev/null 2>&1; then
  gh release upload "$tag" --clobber dist/*
else
  prerelease=false
  [[ $tag != *-* ]] || prerelease=true
  gh release create "$tag" --verify-tag --generate-notes --prerelease="$prerelease" dist/*
fi
