import pulumi
import pulumi_nomad as nomad

greeting = pulumi.Config().get("greeting", "Hello")

server: nomad.JobSpecTaskArgsDict = {
    "name": "server",
    "driver": "raw_exec",
    "config": {
        "command": "python3",
        "args": ["-m", "http.server", "-d", "local", "-b", "${NOMAD_IP_http}", "${NOMAD_PORT_http}"],
    },
    "templates": [{"destination": "local/index.html", "data": f"{greeting} from Python"}],
}

service: nomad.JobSpecServiceArgsDict = {
    "name": "hello-python",
    "provider": "nomad",
    "port": "http",
    "checks": [{"type": "http", "path": "/", "interval": "1s", "timeout": "1s"}],
}

hello = nomad.Job(
    "hello",
    detach=False,  # Wait until the job is healthy.
    spec={
        "id": "hello-python",
        "update": {"min_healthy_time": "1s"},
        "groups": [
            {"name": "web", "networks": [{"ports": [{"name": "http"}]}], "services": [service], "tasks": [server]},
        ],
    },
)

pulumi.export("deployment", hello.deployment_status)
