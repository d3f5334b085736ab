resources:
  scheduler:
    type: nomad:SchedulerConfig
    properties:
      schedulerAlgorithm: spread
      memoryOversubscriptionEnabled: true
      preemptionConfig:
        service_scheduler_enabled: true
