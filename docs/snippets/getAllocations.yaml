variables:
  web:
    fn::invoke:
      function: nomad:getAllocations
      arguments:
        namespace: payments
        filter: JobID == "web" and ClientStatus == "running"
outputs:
  allocations: ${web.allocations}
