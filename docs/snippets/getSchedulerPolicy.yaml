variables:
  scheduler:
    fn::invoke:
      function: nomad:getSchedulerPolicy
      arguments: {}
outputs:
  schedulerAlgorithm: ${scheduler.schedulerAlgorithm}
