resources:
  uploads:
    type: nomad:DynamicHostVolume
    properties:
      name: uploads
      pluginId: mkdir
      parameters:
        mode: "0750"
      capabilities:
        - accessMode: single-node-writer
          attachmentMode: file-system
    options:
      protect: true
