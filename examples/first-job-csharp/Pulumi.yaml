name: first-job-csharp
description: A web page served by a typed job.
runtime: dotnet
