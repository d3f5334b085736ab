import os

import pulumi
import pulumi_nomad as nomad

WEB = "shop/templates/web.nomad.tpl"


def into_namespace(args: pulumi.ResourceTransformArgs) -> pulumi.ResourceTransformResult | None:
    if args.type_ != "nomad:index/job:Job":
        return None
    return pulumi.ResourceTransformResult({**args.props, "namespace": os.environ["NAMESPACE"]}, args.opts)


shop = nomad.Pack(
    "shop",
    path="shop",
    vars={"ports": [80, 443]},
    allow_fs=True,
    opts=pulumi.ResourceOptions(transforms=[into_namespace]),
)

pulumi.export("ids", shop.job_ids)
pulumi.export("plain", nomad.get_pack(path="shop", vars={"ports": []}).jobs[WEB])
pulumi.export("secret", nomad.get_pack_output(path="shop", vars={"ports": [pulumi.Output.secret(22)]}).jobs[WEB])
