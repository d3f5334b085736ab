variables:
  payments:
    fn::invoke:
      function: nomad:getAclPolicies
      arguments:
        prefix: payments-
outputs:
  policies: ${payments.policies}
