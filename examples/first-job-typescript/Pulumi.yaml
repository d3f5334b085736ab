name: first-job-typescript
description: A web page served by a typed job.
runtime: nodejs
