name: transform-python
runtime: python
