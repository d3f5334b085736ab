name: first-job-java
description: A web page served by a typed job.
runtime: java
