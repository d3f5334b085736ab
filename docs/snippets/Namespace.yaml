resources:
  payments:
    type: nomad:Namespace
    properties:
      name: payments
      description: Services of the payments team
      meta:
        owner: payments
      capabilities:
        enabledTaskDrivers: [docker]
