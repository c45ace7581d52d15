"""validate.py SCHEMA FILE...: fails unless every file conforms to the JSON Schema."""

import json
import sys

import jsonschema


def load(path):
    with open(path, encoding="utf-8") as file:
        return json.load(file)


validator = jsonschema.Draft202012Validator(load(sys.argv[1]))
problems = [
    f"{path}: {error.json_path}: {error.message[:300]}"
    for path in sys.argv[2:]
    for error in validator.iter_errors(load(path))
]
sys.exit("\n".join(problems) or 0)
