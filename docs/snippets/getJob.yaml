variables:
  web:
    fn::invoke:
      function: nomad:getJob
      arguments:
        jobId: web
        namespace: payments
outputs:
  version: ${web.version}
