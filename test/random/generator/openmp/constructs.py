"""Whole programs: combined constructs, parallel regions and leagues of teams."""

from ..datatypes import I32, U32
from ..notes import Host
from ..program import Array, Program
from ..spaces import upto
from . import ordered
from .independent import IndependentLoop
from .loop import Loop, directive
from .sharing import Team, any_team, number, prepare, team_of_one

LEAGUE = "teams distribute parallel for"


def start(program: Program, team_sizes: list[int] | None = None) -> list[Array]:
    """Returns the arrays that the first loop may read."""
    program.choose_sizes(2000, 50, 24)
    prepare(program, team_sizes or [1, 2, program.dice.one_of(3, 4, 5, 8)])
    return [program.array(element, "n") for element in (U32, program.real_type())]


def region(team: Team, body: list[str], clause: str = "") -> list[str]:
    return [*team.before, directive("parallel", *team.clauses, clause), "{", *body, "}",
            *team.after]


def parallel_for(program: Program, loop: Loop, team: Team, host: Host) -> list[str]:
    if program.dice.chance(0.15):
        return region(team, loop.lines("for", [program.dice.one_of("", "nowait")], host))
    return [*team.before, *loop.lines("parallel for", team.clauses, host), *team.after]


def combined(program: Program, inputs: list[Array]) -> list[str]:
    loop = IndependentLoop(program, inputs).build()
    inputs += loop.results
    return parallel_for(program, loop, any_team(program, loop.simd), Host.NEVER)


def on_one_thread(program: Program, inputs: list[Array]) -> list[str]:
    """A block between two loops, which ends in a barrier."""
    dice = program.dice
    statement = dice.one_of(f"{dice.choice(inputs)['n / 2']} = 3;",
                            f"{program.variable(I32, '0')} += omp_get_num_threads();")
    kind = dice.one_of("single", "single", "single nowait", "master")
    return [directive(kind), "{", statement, "}", *[directive("barrier")] * (kind != "single")]


def same_shares(program: Program, inputs: list[Array]) -> list[str]:
    """Loops of one length and static schedule need no barrier between uses of an element."""
    schedule = program.dice.one_of("schedule(static)", f"schedule(static, {number(program, 16)})")
    middle, out = (program.array(U32, "n")["i"] for _ in range(2))
    first, second = (Loop([upto("i", "n")], [statement], schedule=schedule) for statement in (
        f"{middle} += {inputs[0]['i']};", f"{out} = {middle} * 3;"))
    return [*first.lines("for", ["nowait"]), *second.lines("for", [])]


def several_loops(program: Program, inputs: list[Array]) -> list[str]:
    dice = program.dice
    repeats = dice.chance(0.3)
    body: list[str] = []
    if dice.chance(0.2):
        body = same_shares(program, inputs)
    unfinished: list[Array] = []
    count = 1 if body else 2
    for index in range(count):
        loop = IndependentLoop(program, inputs).build(linear=not repeats)
        nowait = dice.chance(0.35) and not (repeats and index == count - 1)
        body += loop.lines("for", ["nowait"] * nowait)
        unfinished += loop.results
        if not nowait:
            inputs += unfinished
            unfinished = []
            if dice.chance(0.5):
                body += on_one_thread(program, inputs)
    inputs += unfinished
    return region(any_team(program), [upto("step", "3"), *body, "}"] if repeats else body)


def league(program: Program, inputs: list[Array]) -> list[str]:
    dice = program.dice
    loop = IndependentLoop(program, inputs).build(linear=False)
    inputs += loop.results
    size = f"num_teams({number(program, dice.randint(1, 4))})" * dice.chance(0.8)
    limit = f"thread_limit({number(program, dice.randint(1, 3))})" * dice.chance(0.5)
    shares = dice.one_of("", "dist_schedule(static)",
                         f"dist_schedule(static, {number(program, dice.one_of(1, 16, 100))})")
    if dice.chance(0.6):
        return loop.lines(LEAGUE, [size, limit, shares])
    return [directive("teams", size, limit, *loop.reductions), "{",
            *loop.lines("distribute parallel for", [shares]), "}"]


def independent_loops(program: Program) -> None:
    inputs = start(program)
    kinds = program.dice.weighted({(combined, combined): 4, (several_loops,): 3,
                                   (league, combined): 1.5, (league, league): 1})
    for kind in kinds:
        program.loops += kind(program, inputs)


def in_chunks(program: Program, inputs: list[Array]) -> list[str]:
    loop = ordered.within_chunks(program)
    return parallel_for(program, loop, any_team(program, loop.simd), Host.MAY)


def in_rounds(program: Program, inputs: list[Array]) -> list[str]:
    team = any_team(program)
    loop = (ordered.round_robin(program, team.size) if program.dice.chance(0.5)
            else ordered.state_per_thread(program))
    return parallel_for(program, loop, team, Host.MAY)


def alone(program: Program, inputs: list[Array]) -> list[str]:
    loop = ordered.sequential(program)
    if program.dice.chance(0.15):
        limits = [f"{clause}({number(program, 1)})" for clause in ("num_teams", "thread_limit")]
        return loop.lines(LEAGUE, [*limits, "dist_schedule(static)"], Host.MAY)
    return parallel_for(program, loop, team_of_one(program), Host.MAY)


def in_chunks_of_teams(program: Program, inputs: list[Array]) -> list[str]:
    period = number(program, program.dice.one_of(8, 64))
    loop = ordered.within_blocks(program, period)
    threads, loop.schedule = program.dice.one_of(("thread_limit(1)", "schedule(static)"),
                                                 ("", f"schedule(static, {period})"))
    return loop.lines(LEAGUE, [f"num_teams({number(program, program.dice.randint(2, 3))})", threads,
                               f"dist_schedule(static, {period} * 4)"], Host.MAY)


def counting_members(program: Program, inputs: list[Array]) -> list[str]:
    """Each team or thread adds to a reduction outside the loop."""
    loop = IndependentLoop(program, inputs).build(linear=False)
    count = program.variable(I32, "0")
    reduction, increment = f"reduction(+: {count})", f"{count} += 1;"
    if program.dice.chance(0.4):
        return region(any_team(program), [increment, *loop.lines("for", [], Host.MAY)], reduction)
    size = f"num_teams({number(program, program.dice.randint(1, 4))})"
    return [directive("teams", size, reduction, *loop.reductions), "{", increment,
            *loop.lines("distribute parallel for", [], Host.MAY), "}"]


def mixed_region(program: Program, inputs: list[Array]) -> list[str]:
    """A region may stay on the host as a whole, so its independent loop may too."""
    loops = [ordered.within_chunks(program), IndependentLoop(program, inputs).build()]
    return region(any_team(program), [line for loop in program.dice.shuffled(loops)
                                      for line in loop.lines("for", [], Host.MAY)])


def ordered_loops(program: Program) -> None:
    inputs = start(program)
    kinds = {in_chunks: 5, in_rounds: 4, alone: 4, in_chunks_of_teams: 1, counting_members: 1.5,
             mixed_region: 1}
    chosen = [program.dice.weighted(kinds) for _ in range(2)]
    for kind in program.dice.shuffled([*chosen, combined]):
        program.loops += kind(program, inputs)


def one_thread_by_environment(program: Program) -> None:
    """Nothing in the text says that the team has one thread."""
    inputs = start(program, [1])
    program.loops = [
        *parallel_for(program, ordered.sequential(program), Team("1"), Host.MAY),
        *combined(program, inputs),
    ]
