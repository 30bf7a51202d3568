"""Usage: profile.py FILE CONDITION... Fails unless each holds of the JSON file's fields."""

import json
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    fields = json.load(file)
for condition in sys.argv[2:]:
    if not eval(condition, dict(fields)):
        sys.exit(f"not true: {condition}\n{json.dumps(fields, indent=1)}")
