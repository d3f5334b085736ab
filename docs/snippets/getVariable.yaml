variables:
  database:
    fn::invoke:
      function: nomad:getVariable
      arguments:
        namespace: payments
        path: nomad/jobs/api
outputs:
  items: ${database.items}
