name: published
runtime: python
