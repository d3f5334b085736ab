name: first-job-go
description: A web page served by a typed job.
runtime: go
