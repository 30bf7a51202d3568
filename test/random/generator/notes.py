"""Comments by which a program tells the runner how to run it, and where its loops may run.

They are in the text so that a kept or reduced program needs nothing beside it.
"""

import re
from enum import Enum

RUN_WITH = "// Run with:"
NO_DIRECTIVES = "// KFE must find the parallel loops itself."


class Host(Enum):
    """Whether a loop may run on the host. The value ends the line of its directive."""

    NEVER = ""
    MAY = " // may run on the host, with a warning"
    MAY_SILENTLY = " // may run on the host"
    MUST = " // must run on the host, with a warning"

    @staticmethod
    def at(text: str, line: int) -> "Host":
        """For the loop that KFE places at `line`, which is its directive or its `for`."""
        directive = next((x for x in reversed(text.splitlines()[:line])
                          if x.startswith("#pragma")), "")
        return next((host for host in Host if host.value and directive.endswith(host.value)),
                    Host.NEVER)


def environments(text: str) -> list[dict[str, str]]:
    """The variables of each run."""
    runs = re.findall(rf"^{RUN_WITH}(.*)", text, re.M)
    return [dict(re.findall(r"(\w+)=(\S+)", run)) for run in runs] or [{}]


def uses_openmp(text: str) -> bool:
    return "#include <omp.h>" in text


def may_use_host(text: str) -> bool:
    return uses_openmp(text) or any(host.value in text for host in Host if host.value)
