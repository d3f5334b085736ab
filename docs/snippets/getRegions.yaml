variables:
  all:
    fn::invoke:
      function: nomad:getRegions
      arguments: {}
outputs:
  regions: ${all.regions}
