resources:
  worker:
    type: nomad:NodeDrain
    properties:
      nodeName: worker-1
      deadline: 10m
      ignoreSystemJobs: true
