variables:
  all:
    fn::invoke:
      function: nomad:getAclRoles
      arguments: {}
outputs:
  aclRoles: ${all.aclRoles}
