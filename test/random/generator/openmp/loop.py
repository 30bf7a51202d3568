"""A worksharing loop, before it is put into a construct."""

from dataclasses import dataclass, field

from ..notes import Host
from ..program import Array


@dataclass
class Loop:
    headers: list[str]
    body: list[str] = field(default_factory=list)
    clauses: list[str] = field(default_factory=list)
    schedule: str = ""
    simd: bool = False
    results: list[Array] = field(default_factory=list)  # Of n elements, for later loops to read.

    @property
    def reductions(self) -> list[str]:
        return [clause for clause in self.clauses if clause.startswith("reduction")]

    def lines(self, construct: str, clauses: list[str], host: Host = Host.NEVER) -> list[str]:
        collapse = f"collapse({len(self.headers)})" * (len(self.headers) > 1)
        schedule = self.schedule
        if "distribute" in construct:
            # With chunks of one, Clang and libomp skip most of a lone thread's iterations.
            schedule = schedule.replace("static, 1)", "static, KFE_OR_REFERENCE(1, 2))")
        words = [construct, "simd" * self.simd, collapse, schedule, *self.clauses, *clauses]
        return [directive(*words) + host.value, *self.headers, *self.body,
                *["}"] * len(self.headers)]


def directive(*words: str) -> str:
    return " ".join(["#pragma omp", *filter(None, words)])
