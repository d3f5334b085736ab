variables:
  database:
    fn::invoke:
      function: nomad:getService
      arguments:
        serviceName: postgres
        namespace: payments
outputs:
  instances: ${database.instances}
