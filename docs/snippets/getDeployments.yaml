variables:
  all:
    fn::invoke:
      function: nomad:getDeployments
      arguments:
        namespace: "*"
outputs:
  deployments: ${all.deployments}
