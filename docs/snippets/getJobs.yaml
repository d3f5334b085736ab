variables:
  batch:
    fn::invoke:
      function: nomad:getJobs
      arguments:
        namespace: "*"
        filter: Type == "batch"
outputs:
  jobs: ${batch.jobs}
