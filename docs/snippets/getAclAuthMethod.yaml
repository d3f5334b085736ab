variables:
  ci:
    fn::invoke:
      function: nomad:getAclAuthMethod
      arguments:
        name: ci
outputs:
  maxTokenTtl: ${ci.maxTokenTtl}
