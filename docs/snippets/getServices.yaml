variables:
  all:
    fn::invoke:
      function: nomad:getServices
      arguments:
        namespace: "*"
outputs:
  services: ${all.services}
