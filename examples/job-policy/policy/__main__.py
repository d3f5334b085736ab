"""Judges each job that a preview creates or updates. No message quotes a value, as that may be secret."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from pulumi_policy import (
    EnforcementLevel,
    PolicyPack,
    PolicyResource,
    ReportViolation,
    StackValidationArgs,
    StackValidationPolicy,
)
from pulumi_policy.proxy import UnknownValueError

MOST_MEMORY_MB = 1024

# A part of a job, with the field names of Nomad's API.
Block = dict[str, Any]


def jobs(args: StackValidationArgs) -> Iterator[PolicyResource]:
    return (resource for resource in args.resources if resource.resource_type == "nomad:index/job:Job")


def tasks(resource: PolicyResource) -> Iterator[tuple[str, Block]]:
    try:
        # An unchanged job has none.
        job = json.loads(resource.props.get("plannedJob") or "{}")
    except UnknownValueError:
        return
    for group in job.get("TaskGroups", []):
        for task in group.get("Tasks", []):
            yield f"task {group['Name']}/{task['Name']}", task
        # A Connect sidecar can name a driver and an image too.
        for service in group.get("Services", []):
            if sidecar := service.get("Connect", {}).get("SidecarTask"):
                yield f"a sidecar of group {group['Name']}", sidecar


def uses_raw_exec(task: Block) -> bool:
    return task.get("Driver") == "raw_exec"


def passes_memory_cap(task: Block) -> bool:
    limits = [task.get("Resources", {}).get(name, 0) for name in ("MemoryMB", "MemoryMaxMB")]
    limits.append(int(task.get("Config", {}).get("memory_hard_limit", 0)))
    # To Nomad, a memory_max of -1 is no limit.
    return any(not 0 <= limit <= MOST_MEMORY_MB for limit in limits)


def uses_latest_image(task: Block) -> bool:
    image = str(task.get("Config", {}).get("image", ""))
    # A digest pins an image, and Nomad fills in the version of its own sidecar.
    if not image or "@sha256:" in image or image.startswith("${meta.connect."):
        return False
    # An earlier colon is that of a registry's port.
    _, _, tag = image.rpartition("/")[2].partition(":")
    return tag in ("", "latest")


# plannedJob is an output, which only a validation of the whole stack is given.
def forbid(name: str, description: str, is_at_fault: Callable[[Block], bool], fault: str) -> StackValidationPolicy:
    def validate(args: StackValidationArgs, report: ReportViolation) -> None:
        for resource in jobs(args):
            for place, task in tasks(resource):
                if is_at_fault(task):
                    report(f"{place} {fault}", resource.urn)

    return StackValidationPolicy(name, description, validate)


def require_known_jobs(args: StackValidationArgs, report: ReportViolation) -> None:
    for resource in jobs(args):
        try:
            resource.props.get("plannedJob")
        except UnknownValueError:
            report("the job cannot be judged yet; first deploy what it depends on, with --target", resource.urn)


PolicyPack(
    "nomad-jobs",
    [
        forbid("no-raw-exec", "Every task is isolated from its node.", uses_raw_exec, "uses raw_exec"),
        forbid("memory-cap", "No task can fill a node.", passes_memory_cap, f"may use more than {MOST_MEMORY_MB} MB"),
        forbid("no-latest-image", "A restart runs the same image.", uses_latest_image, "needs an image tag other than latest"),
        StackValidationPolicy("known-jobs", "No job escapes the other rules.", require_known_jobs),
    ],
    EnforcementLevel.MANDATORY,
)
