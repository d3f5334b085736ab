name: migration-before-service
description: A database migration that must succeed before the service is updated.
runtime: nodejs
