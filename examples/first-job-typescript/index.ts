import * as pulumi from "@pulumi/pulumi";
import * as nomad from "@puluminomad/pulumi-nomad";

const greeting = new pulumi.Config().get("greeting") ?? "Hello";

const hello = new nomad.Job("hello", {
    detach: false, // Wait until the job is healthy.
    spec: {
        id: "hello-typescript",
        update: { minHealthyTime: "1s" },
        groups: [{
            name: "web",
            networks: [{ ports: [{ name: "http" }] }],
            services: [{
                name: "hello-typescript",
                provider: "nomad",
                port: "http",
                checks: [{ type: "http", path: "/", interval: "1s", timeout: "1s" }],
            }],
            tasks: [{
                name: "server",
                driver: "raw_exec",
                config: {
                    command: "python3",
                    args: ["-m", "http.server", "-d", "local", "-b", "${NOMAD_IP_http}", "${NOMAD_PORT_http}"],
                },
                templates: [{ destination: "local/index.html", data: `${greeting} from TypeScript` }],
            }],
        }],
    },
});

export const deployment = hello.deploymentStatus;
