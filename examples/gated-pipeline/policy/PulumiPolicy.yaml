description: Limits how many allocations one update may replace.
runtime:
  name: python
  options:
    virtualenv: venv
