"""Subscripts that provably collide in spite of the pragma, and look-alikes that do not."""

from .datatypes import I32, I64, U32, U64
from .notes import Host
from .program import PARALLEL, PRIME, Program


def known_or_not(program: Program, value: int) -> str:
    return str(value) if program.dice.chance(0.6) else program.scalar(I32, str(value))


def loop(program: Program, body: list[str], ending: str = "") -> list[str]:
    counter = program.dice.weighted({I32: 5, I64: 1, U32: 1, U64: 1})
    first = program.dice.one_of(0, 0, 0, 1)
    return [PARALLEL + ending, f"for ({counter} i = {first}; i < ({counter})n; i++) {{", *body, "}"]


def shared_subscript(program: Program) -> str:
    """It is below 2 * n + 64, and the same for some of the first hundred iterations."""
    dice = program.dice
    divisor = known_or_not(program, dice.one_of(4, 5, 8, 12, 32))
    bits = dice.randint(2, 5)
    shift, mask = known_or_not(program, bits), (1 << bits) - 1
    return dice.weighted({
        f"i / {divisor}": 4, f"i % {divisor}": 4, f"i >> {shift}": 2,
        f"i & {known_or_not(program, mask)}": 2, f"i & ~{mask}": 1, f"i | {mask}": 0.5,
        f"(i + 3) / {divisor}": 1, f"i / {divisor} * 2 + 1": 1, f"(i * 3 + 1) % {divisor}": 1,
        f"i / {divisor} % 7": 1, f"(i >> {shift}) & 15": 1,
    })


def colliding(program: Program) -> list[str]:
    dice = program.dice
    element = dice.one_of(U32, U64, *program.reals)
    target = program.array(element, "2 * n + 64")[shared_subscript(program)]
    source = program.array(element, "n")["i"]
    updates = [f"{target} += {source};"] * 3 + [f"{target}++;", f"{target} = {source} - {target};"]
    if not element.real:
        updates += [f"{target} ^= {source};", f"{target} |= 1u << i % 32;"]
    guard = dice.weighted({"": 5, "if (i % 3 != 0) ": 1, "if (i % 2 == 0) ": 1, "if (i > 5) ": 1,
                           f"if ({source} > 3) ": 2})
    return loop(program, [guard + dice.choice(updates)], Host.MUST.value)


def distinct(program: Program) -> list[str]:
    dice = program.dice
    size, bits = dice.one_of(3, 8, 8, 12, 32), dice.randint(1, 5)
    width, mask = known_or_not(program, size), (1 << bits) - 1
    pitch = known_or_not(program, size + dice.one_of(0, 1, 3))
    guard, subscript = dice.one_of(
        (f"i % {width} == 0", f"i / {width}"),
        (f"i % {width} == {width} - 1", f"i / {width}"),
        (f"(i & {mask}) == 0", f"i >> {bits}"),
        (f"i < {width}", f"i % {width}"),
        (f"i / {width} == 1", f"i % {width}"),
        ("", f"i / {width} * {pitch} + i % {width}"),
        ("", f"i / {width} * {pitch} + i % {width}"),
        ("", f"i % {width} * (n / {width} + 1) + i / {width}"),
        ("", f"(i >> {bits} << {bits + 1}) | (i & {mask})"),
        ("", f"(i + {width}) % n"),
        ("", f"i * {PRIME} % n"),
        ("", f"i % {program.scalar(I32, 'n + random_below(2)')}"),
        ("", f"i / {program.scalar(I32, '1')}"),
        ("", f"i ^ {mask}"),
    )
    element = dice.one_of(U32, U64, *program.reals)
    target = program.array(element, "2 * n + 64")[subscript]
    source = program.array(element, "n")[dice.one_of("i", "i", f"i / {width}")]
    store = f"{target} {dice.one_of('=', '+=')} {source};"
    return loop(program, [f"if ({guard}) {store}" if guard else store])


def declared(program: Program) -> list[str]:
    """The subscripts collide, and the program says so."""
    target = program.array(U32, "2 * n + 64", plain=True)
    update = f"+= {program.array(U32, 'n')['i']};"
    if program.dice.chance(0.5):
        return loop(program, ["#pragma kfe atomic",
                              f"{target[shared_subscript(program)]} {update}"])
    count = known_or_not(program, program.dice.one_of(4, 7, 16))
    return loop(program, [f"{target[f'i % {count}']} {update}"],
                f" reduction(+: {target[f'0:{count}']})")


def subscripts(program: Program) -> None:
    dice = program.dice
    program.choose_sizes(3000)
    kinds = [colliding, distinct, dice.weighted({colliding: 2, distinct: 2, declared: 1})]
    for kind in dice.shuffled(kinds):
        program.loops += kind(program)
