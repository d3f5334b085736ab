variables:
  live:
    fn::invoke:
      function: nomad:getDatacenters
      arguments:
        ignoreDownNodes: true
outputs:
  datacenters: ${live.datacenters}
