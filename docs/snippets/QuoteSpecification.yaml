resources:
  small:
    type: nomad:QuoteSpecification
    properties:
      name: small
      limits:
        - region: global
          regionLimit:
            cpu: 4000
            memoryMb: 8192
