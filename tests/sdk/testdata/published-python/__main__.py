"""A program as it was written for pulumi-nomad 2.6.1."""

from pathlib import Path

import pulumi
import pulumi_nomad as nomad

name = pulumi.Config().require("name")

namespace = nomad.Namespace(
    "namespace",
    name=name,
    capabilities=nomad.NamespaceCapabilitiesArgs(enabled_task_drivers=["raw_exec"]),
)
policy = nomad.AclPolicy("policy", rules_hcl=f'namespace "{name}" {{ policy = "read" }}')
token = nomad.AclToken("token", type="client", policies=[policy.name], expiration_ttl="1h")
nomad.Variable("variable", namespace=namespace.name, path="app/config", items={"colour": "green"})
job = nomad.Job(
    "job",
    detach=False,
    purge_on_destroy=True,
    hcl2={"vars": {"namespace": namespace.name}},
    jobspec=Path("sleeper.nomad.hcl").read_text(),
)

pulumi.export("sdk", nomad._utilities.get_version())
pulumi.export("accessor", token.accessor_id)
pulumi.export("deployment", job.deployment_status)
pulumi.export("driver", job.task_groups[0].tasks[0].driver)
pulumi.export("jobType", nomad.get_job_output(job_id=job.id, namespace=namespace.name).type)
pulumi.export("regions", nomad.get_regions().regions)
