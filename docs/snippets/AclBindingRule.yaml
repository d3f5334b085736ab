resources:
  deployers:
    type: nomad:AclBindingRule
    properties:
      authMethod: ci
      description: Pipelines of the payments repository may deploy
      selector: value.repository == "acme/payments"
      bindType: policy
      bindName: payments-deploy
