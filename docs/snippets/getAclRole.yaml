variables:
  developers:
    fn::invoke:
      function: nomad:getAclRole
      arguments:
        id: 8c1f5b0e-2d4a-4f6b-9e3c-7a5d1c0b9f24
outputs:
  policies: ${developers.policies}
