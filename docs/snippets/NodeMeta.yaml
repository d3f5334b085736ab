resources:
  placement:
    type: nomad:NodeMeta
    properties:
      nodeName: worker-1
      meta:
        rack: r12
        disk: nvme
