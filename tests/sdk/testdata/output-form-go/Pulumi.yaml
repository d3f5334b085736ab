name: output-form
runtime: go
