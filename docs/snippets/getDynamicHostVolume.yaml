variables:
  uploads:
    fn::invoke:
      function: nomad:getDynamicHostVolume
      arguments:
        id: 0d4b7a52-93c1-4e8f-b6a0-72f5c9e1d384
        namespace: payments
outputs:
  hostPath: ${uploads.hostPath}
