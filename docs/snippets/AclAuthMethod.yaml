resources:
  ci:
    type: nomad:AclAuthMethod
    properties:
      name: ci
      type: JWT
      tokenLocality: local
      maxTokenTtl: 15m
      config:
        jwksUrl: https://ci.example.com/.well-known/jwks.json
        boundIssuers: [https://ci.example.com]
        boundAudiences: [nomad]
        claimMappings:
          repository: repository
