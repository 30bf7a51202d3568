"""Regions in which the team shows, and the constructs that are written for devices."""

from ..datatypes import I32, U32
from ..notes import Host
from ..program import Array, Program
from ..spaces import upto
from .constructs import region, start
from .independent import IndependentLoop
from .loop import Loop, directive
from .sharing import any_schedule, any_team, number

MAX_THREADS = "8"


def beside_threads(program: Program, inputs: list[Array]) -> list[str]:
    """The loop is independent, but its region needs the threads."""
    count = program.variable(I32, "0")
    seen = program.array(U32, MAX_THREADS)["omp_get_thread_num()"]
    work = program.dice.shuffled([[directive("critical"), f"{count} += 3;"],
                                  [f"{seen} += 1;"], [f"{seen} ^= 5;", directive("flush")]])
    loop = IndependentLoop(program, inputs).build()
    body = [*work[0], *loop.lines("for", [program.dice.one_of("", "nowait")]), *work[1]]
    return region(any_team(program), body)


def partial_results(program: Program, inputs: list[Array]) -> list[str]:
    """A static schedule fixes each thread's part; under any other, only the total shows."""
    dice = program.dice
    term = inputs[0]["i"]
    update = dice.one_of(f"mine += {term};", f"mine = MAX(mine, {term});")
    loop = Loop([upto("i", "n")], [update])
    if dice.chance(0.5):
        loop.schedule = dice.one_of("schedule(static)", f"schedule(static, {number(program, 7)})")
        loop.body.append(f"{program.array(U32, 'n')['i']} += omp_get_thread_num();")
        merge = [f"{program.array(U32, MAX_THREADS)['omp_get_thread_num()']} = mine;"]
    else:
        loop.schedule = any_schedule(program, False)
        total = program.variable(U32, "0")
        merge = [directive("critical"), update.replace("mine", total).replace(term, "mine")]
    return region(any_team(program),
                  ["u32 mine = 0;", *loop.lines("for", [dice.one_of("", "nowait")]), *merge])


def scratch(program: Program, inputs: list[Array]) -> list[str]:
    dice = program.dice
    width, rows = number(program, dice.one_of(2, 5, 19)), dice.name("w")
    program.before.append(f"u32 {rows}[{MAX_THREADS}][19];")
    begin, end = dice.one_of((f"u32 *row = {rows}[omp_get_thread_num()];", ""),
                             (f"u32 *row = (u32 *)malloc(4 * {width});", "free(row);"),
                             (f"u32 *row = (u32 *)__builtin_alloca(4 * {width});", ""))
    source = inputs[0]["i"]
    loop = Loop([upto("i", "n")], [
        begin, f"for (int k = 0; k < {width}; k++) row[k] = {source} * (k + 1);",
        f"if (row[0] != {source}) {dice.one_of('abort()', 'exit(3)', 'perror(0)')};",
        f"{program.array(U32, 'n')['i']} += row[{width} - 1];", end])
    loop.schedule = any_schedule(program, False)
    return loop.lines("parallel for", [], Host.MAY)


def rows_of_teams(program: Program, inputs: list[Array]) -> list[str]:
    out = program.array(U32, "m * p")["i * p + j"]
    return [directive(program.dice.one_of("teams distribute", "teams loop")), upto("i", "m"),
            f"u32 first = {inputs[0]['i % n']};", directive("parallel for"),
            upto("j", "p"), f"{out} += first * j;", "}", "}"]


def tasks(program: Program, inputs: list[Array]) -> list[str]:
    size = program.dice.one_of("", "num_tasks(3)", f"grainsize({number(program, 300)})")
    body = f"{program.array(U32, 'n')['i']} += {inputs[0]['n - 1 - i']};"
    return region(any_team(program), [directive("single"), directive("taskloop", size),
                                      upto("i", "n"), body, "}"])


def team_phase(program: Program, size: str) -> list[str]:
    """Code that follows a barrier, and leaves `tile` for the next one to order."""
    dice = program.dice
    barrier, writer = directive("barrier"), dice.one_of("0", f"{size} - 1", f"step % {size}")
    return dice.one_of(
        [], [],
        [f"if (me == {writer}) common = tile[me] + step;", barrier, "kept ^= common;", barrier],
        ["if (kept % 3 == 0) common = step;", barrier, "kept += common;", barrier],
        [directive("atomic"), "common += kept;", barrier, "kept -= common;", barrier],
        [directive("atomic"), f"tile[kept % {size}] += me;", barrier],
        [directive("single"), "{", upto("k", size), "common = common * 5 + tile[k];", "}", "}",
         "kept += common;", barrier],
        [directive("for"), upto("k", size), "tile[k] += k * step;", "}"],
        ["{", "u32 own[4] = {kept, 1, 2, 3};", "own[kept % 4] += me;", "kept += own[step % 4];",
         "}"],
        [directive("critical"), "common += kept;", barrier])


def cuda_style(program: Program, inputs: list[Array]) -> list[str]:
    """Threads pass values round a team's tile."""
    dice = program.dice
    teams, threads = dice.randint(1, 5), dice.one_of(2, 4, 7)
    size = number(program, threads)
    out = program.array(U32, f"{teams} * {threads}")["id"]
    guard = dice.one_of("", "if (me % 2) ", "if (me < step) ", "if (kept & 1) ")
    steps = dice.one_of("3", "p % 4", "omp_get_team_num()", "tile[0] % 4")
    return [directive("teams", f"num_teams({number(program, teams)}) thread_limit({size})"), "{",
            f"u32 tile[{threads}], common = 1;", directive("parallel", f"num_threads({size})"), "{",
            "int me = omp_get_thread_num(), id = omp_get_team_num() * omp_get_num_threads() + me;",
            f"u32 kept = {inputs[0]['id % n']};", "tile[me] = kept;", directive("barrier"),
            f"const int steps = {steps};", upto("step", "steps"), directive("barrier"),
            *team_phase(program, size), *team_phase(program, size),
            f"u32 other = tile[(me + step + 1) % {size}];", directive("barrier"),
            f"{guard}tile[me] = other * 3 + kept;", dice.one_of("", "kept += other;"), "}",
            f"{out} += tile[me] ^ kept ^ common;", "}", "}"]


def visible_teams(program: Program) -> None:
    inputs = start(program)
    kinds = {beside_threads: 4, partial_results: 3, scratch: 2, rows_of_teams: 1, tasks: 1}
    for _ in range(2):
        program.loops += program.dice.weighted(kinds)(program, inputs)


def kernels(program: Program) -> None:
    """The reference gives a team no more threads than OMP_NUM_THREADS says."""
    inputs = start(program, [int(MAX_THREADS)])
    program.loops = [*cuda_style(program, inputs), *cuda_style(program, inputs)]
