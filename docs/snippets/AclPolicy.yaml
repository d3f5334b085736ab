resources:
  deploy:
    type: nomad:AclPolicy
    properties:
      name: payments-deploy
      description: Run jobs in the payments namespace
      rulesHcl: |
        namespace "payments" {
          policy = "write"
        }
