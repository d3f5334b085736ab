from pulumi_policy import (
    EnforcementLevel,
    PolicyPack,
    ReportViolation,
    StackValidationArgs,
    StackValidationPolicy,
)

MOST = 1


# The plan is an output, which only a validation of the whole stack is given.
def limit_replacements(args: StackValidationArgs, report: ReportViolation) -> None:
    for resource in args.resources:
        if resource.resource_type != "nomad:index/job:Job":
            continue
        for group in resource.props.get("plannedGroups") or []:
            if (count := int(group["destructive"])) > MOST:
                report(f"group {group['group']} would lose {count} allocations", resource.urn)


PolicyPack(
    "nomad-rollouts",
    [
        StackValidationPolicy(
            "few-replacements",
            "An update replaces few running allocations.",
            limit_replacements,
        )
    ],
    EnforcementLevel.MANDATORY,
)
