variables:
  shop:
    fn::invoke:
      function: nomad:getPack
      arguments:
        path: packs/shop
        varFiles: [production.hcl]
        vars:
          replicas: 3
outputs:
  jobs: ${shop.jobs}
