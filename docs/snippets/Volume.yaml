resources:
  archive:
    type: nomad:Volume
    properties:
      volumeId: archive
      pluginId: aws-ebs
      externalId: vol-0123456789abcdef0
      capabilities:
        - accessMode: single-node-writer
          attachmentMode: file-system
