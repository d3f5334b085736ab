variables:
  scheduler:
    fn::invoke:
      function: nomad:getSchedulerConfig
      arguments: {}
outputs:
  schedulerAlgorithm: ${scheduler.schedulerAlgorithm}
