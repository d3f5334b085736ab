name: output-form
runtime: nodejs
