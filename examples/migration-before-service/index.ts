import * as fs from "fs";
import * as pulumi from "@pulumi/pulumi";
import * as nomad from "@puluminomad/pulumi-nomad";

const config = new pulumi.Config();
const release = config.get("release") ?? "1";
const database = config.require("database");

// Both jobs run the same release of the application, as they would the same image.
function app(command: string): nomad.types.input.JobSpecTask {
    return {
        name: command,
        driver: "raw_exec",
        config: { command: "python3", args: ["local/app.py", command] },
        env: { RELEASE: release, DATABASE: database },
        templates: [{ destination: "local/app.py", data: fs.readFileSync("app.py", "utf8") }],
    };
}

const migration = new nomad.Job("migration", {
    detach: false, // Wait until it has completed, and fail if it does.
    runOnce: true, // Do not run it again after Nomad has collected the finished job.
    spec: {
        id: "shop-migration",
        type: "batch",
        groups: [{
            name: "migrate",
            restart: { attempts: 0 },
            reschedule: { attempts: 0 },
            tasks: [app("migrate")],
        }],
    },
});

new nomad.Job("shop", {
    detach: false,
    spec: {
        id: "shop",
        update: { minHealthyTime: "1s" },
        groups: [{
            name: "web",
            networks: [{ ports: [{ name: "http" }] }],
            services: [{
                name: "shop",
                provider: "nomad",
                port: "http",
                checks: [{ type: "http", path: "/", interval: "1s", timeout: "1s" }],
            }],
            tasks: [app("serve")],
        }],
    },
}, { dependsOn: [migration] });
