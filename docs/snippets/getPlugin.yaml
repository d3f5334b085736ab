variables:
  ebs:
    fn::invoke:
      function: nomad:getPlugin
      arguments:
        pluginId: aws-ebs
        waitForHealthy: true
outputs:
  nodesHealthy: ${ebs.nodesHealthy}
