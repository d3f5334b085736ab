description: Rules for every Nomad job, whether it comes from a file, a spec or a pack.
runtime:
  name: python
  options:
    virtualenv: venv
