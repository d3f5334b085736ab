variables:
  database:
    fn::invoke:
      function: nomad:getService
      arguments:
        name: postgres
        namespace: payments
outputs:
  instances: ${database.instances}
