# Who publishes what. internal/project reads this file and derives every other name from it.
# After changing the organization, run `make rehome`.
provider: nomad
organization: puluminomad
major-version: 3
languages:
  - nodejs
  - python
  - go
  - dotnet
  - java

# Published names and destinations that differ from the defaults in docs/releasing.md, such as
# `PYPI_NAME: acme-nomad`. An environment variable of the same name wins.
env: {}
