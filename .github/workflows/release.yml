name: Release
on:
  push:
    tags: ["v[0-9]*"]
permissions:
  contents: read
concurrency: release
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/setup
      - run: scripts/as-root.sh make test
  release:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: write
      # npm and PyPI trade this run's identity for a short-lived token.
      id-token: write
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/setup
      - run: make dist VERSION="$GITHUB_REF_NAME"
        env:
          GOFLAGS: -trimpath
      # The plugin goes first, so that no SDK is ever published without it.
      - run: |
          make publish DRY_RUN=1
          make publish_plugin VERSION="$GITHUB_REF_NAME"
          make publish
        env:
          GH_TOKEN: ${{ github.token }}
          # Only for a first release to npm, and for private registries. A token that is set is used.
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
          TWINE_PASSWORD: ${{ secrets.PYPI_TOKEN }}
