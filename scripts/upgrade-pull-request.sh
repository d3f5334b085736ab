#!/usr/bin/env bash
# Opens a pull request with what `make upgrade` changed, or brings the open one up to date.
set -euo pipefail

branch=automated-upgrade
title="Upgrade nomad/api, the bridge and Pulumi"
summary=.cache/upgrade-summary.md

if [[ -z $(git status --porcelain) ]]; then
  echo "Nothing changed, so there is no pull request to open."
  exit
fi

git switch --force-create "$branch"
git add --all
git commit --cleanup=whitespace --message "$title" --message "$(<"$summary")"
git push --force origin "$branch"
if [[ -n $(gh pr list --head "$branch" --json number --jq '.[].number') ]]; then
  gh pr edit "$branch" --body-file "$summary"
else
  gh pr create --head "$branch" --title "$title" --body-file "$summary"
fi
