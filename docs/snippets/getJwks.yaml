variables:
  signing:
    fn::invoke:
      function: nomad:getJwks
      arguments: {}
outputs:
  pemKeys: ${signing.pemKeys}
