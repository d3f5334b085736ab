resources:
  database:
    type: nomad:Variable
    properties:
      namespace: payments
      path: nomad/jobs/api
      items:
        host: db.example.com
        user: api
