# Go modules move by `make upgrade`, which regenerates and tests.
version: 2
updates:
  - package-ecosystem: github-actions
    # "/" covers the workflows, but not the composite action.
    directories: ["/", "/.github/actions/setup"]
    schedule:
      interval: weekly
    groups:
      actions:
        patterns: ["*"]
