"""Loops that rely on what OpenMP guarantees about the order of iterations."""

from ..datatypes import I32, U32, U64
from ..program import Program
from ..spaces import upto
from .loop import Loop
from .sharing import increasing, number, whole_chunks


def over_n(*body: str, clause: str = "", simd: bool = False) -> Loop:
    return Loop([upto("i", "n")], list(body), [clause], simd=simd)


def local(program: Program, declarator: str) -> str:
    """Declares a u32, whose name stands for "{}" in `declarator`."""
    name = program.dice.name("t")
    program.before.append(f"u32 {declarator.replace('{}', name)};")
    return name


def running_sum(program: Program, period: str) -> Loop:
    sums = program.array(program.dice.one_of(U32, *program.reals), "n")
    return over_n(program.dice.one_of(
        f"if (i % {period}) {sums['i']} += {sums['i - 1']};",
        f"if ((i + 1) % {period} && i + 1 < n) {sums['i']} -= {sums['i + 1']};",
        f"if (i % {period}) {sums['i']} += {sums[f'i - i % {period}']}++;"))


def word_per_block(program: Program, period: str) -> Loop:
    word, x = program.array(U64, "n")[f"i / {period}"], program.array(U32, "n")["i"]
    return over_n(program.dice.one_of(
        f"if ({x} % 3 == 0) {word} ^= (u64)1 << i % {period} % 64;",
        f"if ({x} % 3 == 0) {word} |= (u64)1 << i % 64;",
        f"{word} = {word} * 31 + {x};", f"{word} = {x};"))


def indexed_block(program: Program, period: str) -> Loop:
    """Only the data shows that iterations of a block share an element."""
    owner = program.array(I32, "n", f"e / {period}")["i"]
    target = program.array(U32, "n")[owner]
    return over_n(f"{target} = {target} * 3 + i;")


def carried_scalar(program: Program, period: str) -> Loop:
    run, x, out = local(program, "{}"), *(program.array(U32, "n")["i"] for _ in range(2))
    step = program.dice.one_of(f" {run} += {x};", "")
    return over_n(f"if (i % {period} == 0) {run} = {x};{step} {out} = {run};",
                  clause=f"private({run})")


def carried_array(program: Program, period: str) -> Loop:
    seen, x, out = local(program, "{}[4]"), *(program.array(U32, "n")["i"] for _ in range(2))
    read = program.dice.one_of(f"{seen}[{x} % 4]++", f"{seen}[{x} % 4]")
    return over_n(f"if (i % {period} == 0) for (int k = 0; k < 4; k++) {seen}[k] = i + k; "
                  f"{out} = {read};", clause=f"private({seen})")


def tickets_per_block(program: Program, period: str) -> Loop:
    counters, out = program.array(U32, "n"), program.array(U32, "n")
    return over_n("u32 ticket;", "#pragma omp atomic capture",
                  f"ticket = {counters[f'i / {period}']}++;", f"{out['i']} = ticket;")


def reading_ahead_in_lanes(program: Program, period: str) -> Loop:
    a, reach = program.array(U32, "n + 3"), program.dice.randint(1, 3)
    return over_n(f"if (i % {period} + {reach} < {period}) {a['i']} += {a[f'i + {reach}']};",
                  simd=True)


def within_blocks(program: Program, period: str) -> Loop:
    """Right if one thread runs each block of `period` iterations, in order."""
    return program.dice.weighted({
        running_sum: 3, word_per_block: 3, indexed_block: 1, carried_scalar: 2, carried_array: 2,
        tickets_per_block: 1, reading_ahead_in_lanes: 1})(program, period)


def within_chunks(program: Program) -> Loop:
    dice = program.dice
    if dice.chance(0.12):
        grid = program.array(U32, "m * p")
        return Loop([upto("i", "m"), upto("j", "p")],
                    [f"if (j > 0) {grid['i * p + j']} += {grid['i * p + j - 1']};"],
                    schedule=whole_chunks(program, "p"))
    period = number(program, dice.one_of(2, 8, 10, 64, 64))
    loop = within_blocks(program, period)
    loop.schedule = whole_chunks(program, dice.one_of(period, period, f"{period} * 3"))
    return loop


def round_robin(program: Program, team_size: str) -> Loop:
    """A static schedule gives iterations that are a whole round apart to one thread."""
    dice = program.dice
    chunk = number(program, dice.one_of(1, 1, 1, 4))
    a, out = program.array(U32, "n + 32"), program.array(U32, "n")["i"]
    length = f"({chunk} * {team_size})"
    slot = a[f"i / {chunk} % {team_size}"]
    loop = over_n(dice.one_of(f"if (i >= {length}) {a['i']} += {a[f'i - {length}']};",
                              f"{a['i']} += {a[f'i + {length}']};",
                              f"{slot} += {out};", f"{out} = {slot}++;"))
    loop.schedule = f"schedule(static, {chunk})"
    return loop


def state_per_thread(program: Program) -> Loop:
    """The result depends on the team, whose shares a static schedule with a chunk fixes."""
    dice = program.dice
    x, out = (program.array(U32, "n")["i"] for _ in range(2))
    count, counts = local(program, "{} = 5"), local(program, "{}[4] = {1, 2}")
    total = program.variable(U32, "3")
    clause, body = dice.one_of(
        (f"firstprivate({count})", f"{out} = {count}++;"),
        (f"firstprivate({count})", f"if ({x} % 4 == 0) {count} = i; {out} = {count};"),
        (f"firstprivate({counts})", f"{out} = {counts}[{x} % 4]++;"),
        (f"firstprivate({total}) lastprivate({total})", f"{total} += {x};"),
        (f"reduction(+: {total})", f"{total} += {x}; {out} = {total};"))
    loop = over_n(body, clause=clause)
    loop.schedule = f"schedule(static, {number(program, dice.one_of(1, 3, 64))})"
    return loop


def sequential(program: Program) -> Loop:
    """Right only in a team of one thread."""
    dice = program.dice
    a, x = program.array(U32, "n + 32"), program.array(U32, "n")["i"]
    reach, cursor = number(program, dice.one_of(1, 3, 32)), program.variable(U32, "0")
    ahead, keyed = a[f"i + {reach}"], a[f"{x} % 32"]
    loop = dice.one_of(
        over_n(f"{ahead} += {a['i']};"),
        over_n(f"if ({x} % 8) {ahead} = {a['i']} + {x};"),
        over_n(f"{keyed} = {keyed} * 3 + i;"),
        over_n(f"{keyed} = i;"),
        over_n(f"if ({x} % 2) {a['i / 32']} ^= 1u << i % 32;"),
        over_n(f"if ({x} % 2) {a[f'{cursor}++']} = i;"),
        over_n("u32 slot;", "#pragma omp atomic capture", f"slot = {cursor}++;",
               f"{a['slot']} = {x};"),
        over_n("#pragma omp atomic write", f"{keyed} = i;"),
        over_n(f"{a['i']} += {ahead};", simd=True),
        over_n(f"{a['i + 4']} += {a['i']};", clause="safelen(4)", simd=True))
    loop.schedule = increasing(program)
    return loop
