name: Set up
description: Installs Go, Python and Node.js, and restores the cache of tools. The make targets get the rest.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v7
      with:
        go-version: stable
        cache-dependency-path: "**/go.sum"
    - uses: actions/setup-python@v6
      with:
        python-version: "3.11"
    - uses: actions/setup-node@v6
      with:
        # Node.js 22 comes with npm 10, which has no trusted publishing.
        node-version: "24"
    - uses: actions/cache@v6
      with:
        path: ~/.cache/pulumi-nomad
        key: tools-${{ runner.os }}-${{ env.pythonLocation }}-${{ hashFiles('tools/**', 'go.mod') }}
