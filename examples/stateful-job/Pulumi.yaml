name: stateful-job
description: A service that keeps its data on a host volume.
runtime:
  name: python
  options:
    toolchain: pip
    virtualenv: venv
