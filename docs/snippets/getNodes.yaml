variables:
  ready:
    fn::invoke:
      function: nomad:getNodes
      arguments:
        filter: Status == "ready"
outputs:
  nodes: ${ready.nodes}
