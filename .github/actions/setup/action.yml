name: Set up
description: Installs Go, Python and Node.js, and restores the cache of tools. The make targets get the rest.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: stable
        cache-dependency-path: "**/go.sum"
    - uses: actions/setup-python@v5
      with:
        python-version: "3.11"
    - uses: actions/setup-node@v4
      with:
        node-version: "22"
    - uses: actions/cache@v4
      with:
        path: ~/.cache/pulumi-nomad
        key: tools-${{ runner.os }}-${{ env.pythonLocation }}-${{ hashFiles('tools/**', 'go.mod') }}
