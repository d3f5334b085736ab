name: team-onboarding
description: All that a new team needs, with login through your identity provider.
runtime:
  name: python
  options:
    toolchain: pip
    virtualenv: venv
