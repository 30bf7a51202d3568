"""Usage: layers.py RUNTIME FOLDER...

Fails if a file in RUNTIME includes one from a folder that is listed after its own.
"""
import pathlib
import re
import sys

root, order = pathlib.Path(sys.argv[1]), sys.argv[2:]


def layer(path):
    return order.index(path.parts[0] if len(path.parts) > 1 else ".")


faults = [
    f"{source} must not include runtime/{header}"
    for source in [*root.rglob("*.h"), *root.rglob("*.cpp")]
    for header in re.findall(r'#include "runtime/(.*)"', source.read_text())
    if layer(pathlib.Path(header)) > layer(source.relative_to(root))
]
sys.exit("\n".join(faults) or 0)
