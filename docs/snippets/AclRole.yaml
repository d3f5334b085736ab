resources:
  developers:
    type: nomad:AclRole
    properties:
      name: payments-developers
      policies:
        - name: payments-deploy
