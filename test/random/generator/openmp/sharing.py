"""How a loop's iterations are shared out: its schedule, and the size of its team."""

from dataclasses import dataclass, field

from ..datatypes import I32
from ..notes import RUN_WITH
from ..program import Program

# Keeps the reference clear of faults in libomp, with modifiers that cannot change the result.
EITHER_BUILD = ["#ifdef __KFE__", "#define KFE_OR_REFERENCE(kfe, reference) kfe", "#else",
                "#define KFE_OR_REFERENCE(kfe, reference) reference", "#endif"]


@dataclass(frozen=True)
class Team:
    """`size` is an expression. `before` and `after` stand around the construct."""

    size: str
    clauses: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)


def prepare(program: Program, team_sizes: list[int]) -> None:
    """Asks for one run with each default size of team."""
    for size in team_sizes:
        schedule = program.dice.one_of("static", "static,3", "dynamic", "monotonic:dynamic,16",
                                       "guided,2", "auto")
        # By default libomp forms no more teams than there are cores.
        program.preamble.append(f"{RUN_WITH} OMP_NUM_THREADS={size} OMP_SCHEDULE={schedule} "
                                "KMP_TEAMS_THREAD_LIMIT=64")
    program.preamble += ["#include <omp.h>", *EITHER_BUILD]
    program.before.append("const int default_team = omp_get_max_threads();")


def number(program: Program, value: int) -> str:
    """A constant, or the same value in a variable."""
    return str(value) if program.dice.chance(0.6) else program.scalar(I32, str(value))


def any_schedule(program: Program, has_last_value: bool) -> str:
    dice = program.dice
    kind = dice.weighted({"": 2, "static": 4, "dynamic": 4, "guided": 2, "auto": 1, "runtime": 2})
    if not kind:
        return ""
    chunk = ""
    if kind not in ("auto", "runtime") and dice.chance(0.7):
        chunk = ", " + number(program, dice.one_of(1, 2, 7, 16, 64, 5000))
    modifier = dice.weighted({"": 6, "monotonic: ": 1, "simd: ": 1,
                              "nonmonotonic: ": 1.5 * (kind in ("dynamic", "guided"))})
    if has_last_value and kind in ("dynamic", "runtime") and modifier != "monotonic: ":
        # With work stealing, libomp sometimes loses the last value.
        modifier = f"KFE_OR_REFERENCE({modifier.strip()}, monotonic:) "
    elif modifier == "simd: " and kind == "static" and chunk:
        # With this one, libomp runs some iterations several times.
        modifier = "KFE_OR_REFERENCE(simd:, ) "
    return f"schedule({modifier}{kind}{chunk})"


def whole_chunks(program: Program, chunk: str) -> str:
    """A schedule whose chunks start at the multiples of `chunk`."""
    kind = program.dice.one_of("static", "static", "monotonic: static", "dynamic",
                               "monotonic: dynamic", "nonmonotonic: dynamic")
    return f"schedule({kind}, {chunk})"


def increasing(program: Program) -> str:
    """A schedule in which each thread takes its chunks in order."""
    return program.dice.one_of("schedule(static)", "schedule(static)", "schedule(static, 5)",
                               "schedule(monotonic: dynamic)", "schedule(monotonic: guided, 4)",
                               "schedule(monotonic: runtime)")


def set_by_call(size: str) -> Team:
    return Team(size, before=[f"omp_set_num_threads({size});"],
                after=["omp_set_num_threads(default_team);"])


def any_team(program: Program, beside_simd: bool = False) -> Team:
    dice = program.dice
    source = dice.weighted({"environment": 5, "clause": 3, "call": 1.5, "if": 1})
    if source == "environment":
        return Team("default_team", [dice.one_of("", "", "", "proc_bind(spread)")])
    if source == "if":
        # A bare `if` would apply to `simd` too, which KFE does not take.
        modifier = "parallel: " * (beside_simd or dice.chance(0.3))
        return Team("(n > 9 ? default_team : 1)", [f"if({modifier}n > 9)"])
    size = number(program, dice.one_of(1, 2, 3, 4, 7))
    return set_by_call(size) if source == "call" else Team(size, [f"num_threads({size})"])


def team_of_one(program: Program) -> Team:
    one, zero = number(program, 1), number(program, 0)
    return program.dice.one_of(
        Team("1", [f"num_threads({one})"]), Team("1", [f"num_threads({one})"]), set_by_call(one),
        Team("1", [f"num_threads(n < {zero} ? 4 : 1)"]),
        Team("1", [f"if({zero})"]), Team("1", [f"if(parallel: n < {zero})", "num_threads(3)"]))
