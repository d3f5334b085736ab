resources:
  cluster:
    type: nomad:AclBootstrap
  admin:
    type: pulumi:providers:nomad
    properties:
      secretId: ${cluster.secretId}
  payments:
    type: nomad:Namespace
    properties:
      name: payments
    options:
      provider: ${admin}
outputs:
  managementToken: ${cluster.secretId}
