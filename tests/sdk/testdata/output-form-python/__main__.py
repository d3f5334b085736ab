import pulumi
import pulumi_nomad as nomad

config = pulumi.Config()
name = config.require("name")
namespace = nomad.Namespace("namespace", name=name, description="made first")

by_argument = nomad.get_namespace_output(name=namespace.id)
by_option = nomad.get_namespace_output(
    name=name,
    opts=pulumi.InvokeOutputOptions(depends_on=[] if config.get_bool("eager") else [namespace]),
)

pulumi.export("byArgument", by_argument.description)
pulumi.export("byOption", by_option.description)
pulumi.export("plain", nomad.get_variable(path="sdk/secret").items["key"])
