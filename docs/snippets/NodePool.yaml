resources:
  gpu:
    type: nomad:NodePool
    properties:
      name: gpu
      description: Machines with a GPU
      meta:
        team: ml
