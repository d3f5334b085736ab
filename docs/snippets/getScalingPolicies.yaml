variables:
  web:
    fn::invoke:
      function: nomad:getScalingPolicies
      arguments:
        namespace: payments
        jobId: web
outputs:
  policies: ${web.policies}
