variables:
  all:
    fn::invoke:
      function: nomad:getAclAuthMethods
      arguments: {}
outputs:
  authMethods: ${all.authMethods}
