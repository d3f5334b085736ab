"""Prints what becomes of each group, from the output of `pulumi preview --json`."""

import json
import sys

PREFIX = "nomad-plan: "
COUNTS = ("placed", "inPlace", "destructive", "stopped", "canaries", "unplaceable")

for diagnostic in json.load(sys.stdin).get("diagnostics", []):
    if diagnostic["message"].startswith(PREFIX):
        plan = json.loads(diagnostic["message"].removeprefix(PREFIX))
        for group in plan["groups"]:
            counts = [f"{group[name]} {name}" for name in COUNTS if group[name]]
            print(f"{plan['job']}/{group['group']}: {', '.join(counts)}")
