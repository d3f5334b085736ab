import pulumi_nomad as nomad

nomad.Namespace("a", capabilities={"enabled_task_drivres": ["docker"]})
nomad.Job("b", spec={"id": "b", "groups": [{"name": "b", "tasks": [{"name": "b", "resources": {"memroy": 64}}]}]})
