name: first-job-python
description: A web page served by a typed job.
runtime:
  name: python
  options:
    toolchain: pip
    virtualenv: venv
