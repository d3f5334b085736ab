resources:
  cache:
    type: nomad:Pack
    properties:
      source: github.com/hashicorp/nomad-pack-community-registry//packs/redis
      ref: main
      vars:
        job_name: cache
        app_count: 2
      detach: false
outputs:
  jobIds: ${cache.jobIds}
