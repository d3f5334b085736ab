resources:
  database:
    type: nomad:ExternalVolume
    properties:
      volumeId: database
      pluginId: aws-ebs
      capacityMin: 10GiB
      capacityMax: 20GiB
      capabilities:
        - accessMode: single-node-writer
          attachmentMode: file-system
      mountOptions:
        fsType: ext4
    options:
      protect: true
