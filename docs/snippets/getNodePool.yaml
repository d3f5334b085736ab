variables:
  gpu:
    fn::invoke:
      function: nomad:getNodePool
      arguments:
        name: gpu
outputs:
  meta: ${gpu.meta}
