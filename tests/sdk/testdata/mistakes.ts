import * as nomad from "@puluminomad/pulumi-nomad";
import type { NamespaceCapabilities } from "@puluminomad/pulumi-nomad/types/input";

const capabilities: NamespaceCapabilities = { enabledTaskDrivres: ["docker"] };
new nomad.Namespace("a", { capabilities });
new nomad.Job("b", { spec: { id: "b", groups: [{ name: "b", tasks: [{ name: "b", resources: { memroy: 64 } }] }] } });
