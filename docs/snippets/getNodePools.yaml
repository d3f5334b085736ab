variables:
  ml:
    fn::invoke:
      function: nomad:getNodePools
      arguments:
        filter: Meta.team == "ml"
outputs:
  nodePools: ${ml.nodePools}
