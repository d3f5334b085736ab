import os

import pulumi
import pulumi_nomad as nomad

namespace = os.environ["NAMESPACE"]

path: pulumi.Input[str] = "shop"
if "RELEASE" in os.environ:
    release = nomad.Variable("release", path="release", namespace=f"{namespace}-missing", items={"a": "b"})
    path = release.id.apply(lambda _: "shop")

nomad.Pack("shop", path=path, namespace=namespace, vars={"queue": "old"})
