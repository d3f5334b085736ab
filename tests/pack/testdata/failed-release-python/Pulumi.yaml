name: failed-release-python
runtime: python
