variables:
  introduction:
    fn::invoke:
      function: nomad:getNodeIntroToken
      arguments:
        nodePool: gpu
        ttl: 10m
outputs:
  jwt: ${introduction.jwt}
