variables:
  all:
    fn::invoke:
      function: nomad:getAclTokens
      arguments: {}
outputs:
  aclTokens: ${all.aclTokens}
