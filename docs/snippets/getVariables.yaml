variables:
  jobs:
    fn::invoke:
      function: nomad:getVariables
      arguments:
        namespace: payments
        prefix: nomad/jobs/
outputs:
  variables: ${jobs.variables}
