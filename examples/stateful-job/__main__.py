import pulumi
import pulumi_nomad as nomad

config = pulumi.Config()

volume = nomad.DynamicHostVolume(
    "data",
    name="journal",
    plugin_id="mkdir",
    capabilities=[{"access_mode": "single-node-writer", "attachment_mode": "file-system"}],
    # Deleting the volume deletes the data, so that takes `pulumi state unprotect` first.
    opts=pulumi.ResourceOptions(protect=True),
)

# Notes each start in the volume, and serves the notes.
script = 'cd "$DATA" && echo "started $RELEASE" >>index.html && exec python3 -m http.server -b "$IP" "$PORT"'

nomad.Job(
    "journal",
    detach=False,
    spec={
        "id": "journal",
        "update": {"min_healthy_time": "1s"},
        "groups": [
            {
                "name": "journal",
                # Claiming the volume keeps the group on the volume's node.
                "volumes": [{"name": "data", "type": "host", "source": volume.name}],
                "networks": [{"ports": [{"name": "http"}]}],
                "services": [
                    {
                        "name": "journal",
                        "provider": "nomad",
                        "port": "http",
                        "checks": [{"type": "http", "path": "/", "interval": "1s", "timeout": "1s"}],
                    }
                ],
                "tasks": [
                    {
                        "name": "server",
                        "driver": "raw_exec",
                        "config": {"command": "/bin/sh", "args": ["-c", script]},
                        "env": {
                            # raw_exec mounts nothing. With docker or exec, use "volume_mounts" instead.
                            "DATA": volume.host_path,
                            "RELEASE": config.get("release", "v1"),
                            "IP": "${NOMAD_IP_http}",
                            "PORT": "${NOMAD_PORT_http}",
                        },
                    }
                ],
            }
        ],
    },
)

pulumi.export("directory", volume.host_path)
