"""Checks the Python SDK against the schema whose path is the argument."""

import inspect
import json
import re
import sys
import typing
from pathlib import Path

import pulumi_nomad as nomad

schema = json.loads(Path(sys.argv[1]).read_text())


def own(section):
    return {token.split(":")[-1]: spec for token, spec in schema[section].items() if token.startswith("nomad:index/")}


def snake_case(name):
    return re.sub("([A-Z])", r"_\1", name).lower()


def nested_types(value, found):
    for token in re.findall(r'"#/types/([^"]+)"', json.dumps(value)):
        if token not in found and "properties" in schema["types"][token]:
            found.add(token)
            nested_types(schema["types"][token], found)
    return found


assert (Path(nomad.__file__).parent / "py.typed").exists()

assert len(own("functions")) >= 27
for name in own("functions"):
    plain, output_form = getattr(nomad, snake_case(name)), getattr(nomad, snake_case(name) + "_output")
    assert "pulumi.runtime.invoke_output(" in inspect.getsource(output_form), name
    assert "InvokeOutputOptions" in str(inspect.signature(output_form).parameters["opts"]), name
    assert "```python" in plain.__doc__, name

for name in own("resources"):
    source = inspect.getsource(getattr(nomad, name))
    assert "```python" in source and "## Import" in source, name

inputs = [spec.get("inputProperties") for spec in [schema["provider"], *own("resources").values()]]
inputs += [spec.get("inputs") for spec in own("functions").values()]
tokens = nested_types(inputs, set())
assert "nomad:index/JobHcl2:JobHcl2" in tokens
for token in tokens:
    name = token.split(":")[-1]
    typed_dict = getattr(nomad, name[0].upper() + name[1:] + "ArgsDict")
    assert issubclass(typed_dict, dict), name
    assert len(typed_dict.__annotations__) == len(schema["types"][token]["properties"]), name

for owner, name in [(nomad.Namespace, "meta"), (nomad.Variable, "items"), (nomad.outputs.JobHcl2, "vars")]:
    annotation = inspect.signature(getattr(owner, name).fget).return_annotation
    assert str(typing.Mapping[str, str]) in str(annotation), (name, annotation)

# Only a typed job and a pack have free-form values, such as a driver's configuration.
for section in ("resources", "functions", "types"):
    for name, spec in own(section).items():
        assert name.startswith(("JobSpec", "getPack")) or "pulumi.json#/Any" not in json.dumps(spec), name
