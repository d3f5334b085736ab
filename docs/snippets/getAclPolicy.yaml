variables:
  deploy:
    fn::invoke:
      function: nomad:getAclPolicy
      arguments:
        name: payments-deploy
outputs:
  rules: ${deploy.rules}
