variables:
  payments:
    fn::invoke:
      function: nomad:getNamespace
      arguments:
        name: payments
outputs:
  description: ${payments.description}
