variables:
  worker:
    fn::invoke:
      function: nomad:getNode
      arguments:
        nodeId: 5c2f6e1a-7b0d-4c39-9a54-1d8e3f6b2c70
outputs:
  datacenter: ${worker.datacenter}
