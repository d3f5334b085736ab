import * as nomad from "@puluminomad/pulumi-nomad";

new nomad.Job("job", { jobspec: process.env.JOBSPEC!, detach: false });
