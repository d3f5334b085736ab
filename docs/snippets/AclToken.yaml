resources:
  ci:
    type: nomad:AclToken
    properties:
      name: payments-ci
      type: client
      policies: [payments-deploy]
      expirationTtl: 8h
outputs:
  token: ${ci.secretId}
