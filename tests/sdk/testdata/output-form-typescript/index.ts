import * as pulumi from "@pulumi/pulumi";
import * as nomad from "@puluminomad/pulumi-nomad";

const name = new pulumi.Config().require("name");
const namespace = new nomad.Namespace("namespace", { name, description: "made first" });

export const byArgument = nomad.getNamespaceOutput({ name: namespace.id }).description;
export const byOption = nomad.getNamespaceOutput({ name }, { dependsOn: [namespace] }).description;
export const plain = nomad.getVariable({ path: "sdk/secret" }).then((variable) => variable.items["key"]);
