resources:
  media:
    type: nomad:DynamicHostVolumeRegistration
    properties:
      name: media
      nodeId: 5c2f6e1a-7b0d-4c39-9a54-1d8e3f6b2c70
      hostPath: /srv/media
      capacity: 500GiB
      capabilities:
        - accessMode: single-node-writer
          attachmentMode: file-system
