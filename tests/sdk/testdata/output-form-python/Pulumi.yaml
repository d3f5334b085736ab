name: output-form
runtime: python
