"""Several launches, between which data may stay on the device and loops may be fused."""

from .datatypes import U32, U64
from .expressions import Scope, Value
from .program import PARALLEL, Array, Program, add_to_digest


def host_access(program: Program, array: Array) -> list[str]:
    """Perhaps reads or writes an element on the host."""
    place = array[program.dice.one_of("0", "n / 2", "n - 1")]
    return program.dice.one_of([], [], [f"{place} = 2;"], [add_to_digest(place, array.element)])


def chain(program: Program) -> None:
    dice = program.dice
    program.choose_sizes(200)
    element = dice.one_of(U32, *program.reals)
    arrays = [program.array(element, "n + 1") for _ in range(3)]
    for _ in range(2):
        target, *sources = dice.shuffled(arrays)
        values = [Value(target["i"], element)]
        values += [Value(source[dice.one_of("i", "i", "i", "i + 1", "n - i")], element)
                   for source in sources]
        header = f"for (int i = {dice.one_of(0, 0, 0, 1)}; i < n; i++)"
        program.loops += [PARALLEL, header,
                          f"{target['i']} = {Scope(program, values).expression(element)};",
                          *host_access(program, dice.choice(arrays))]


def wide_products(program: Program) -> None:
    """The halves of 128-bit products, as in modular arithmetic and hashing."""
    dice = program.dice
    program.choose_sizes(200)
    a, b, out = (program.array(U64, "n")["i"] for _ in range(3))
    factor = dice.one_of(b, "0x9e3779b97f4a7c15u", "~(u64)n")
    halves = [Value("high", U64), Value("low", U64), Value(b, U64)]
    program.loops = [
        PARALLEL, "for (int i = 0; i < n; i++) {",
        f"unsigned __int128 product = (unsigned __int128)({a} * 0xd1342543de82ef95u) * {factor};",
        f"{U64} high = product >> {dice.one_of(64, 64, 64, 61)}, low = product;",
        f"{out} = high < low ? {Scope(program, halves).expression(U64)} : high - low;",
        "}",
    ]


def time_steps(program: Program) -> None:
    dice = program.dice
    program.choose_sizes(200)
    element = dice.one_of(U32, *program.reals)
    old, new = (program.array(element, "n", plain=True) for _ in range(2))
    in_region = dice.chance(0.3)
    between = host_access(program, old)
    if in_region and between:
        between = [f"#pragma kfe update host({old.section})", *between,
                   f"#pragma kfe update device({old.section})"]
    program.loops = [
        *[f"#pragma kfe data inout({old.section}, {new.section})"] * in_region,
        f"for (int step = 0; step < {dice.randint(2, 5)}; step++) {{",
        PARALLEL,
        "for (int i = 1; i < n - 1; i++)",
        f"{new['i']} = ({old['i - 1']} + {old['i']} + {old['i + 1']}) / 3 + step;",
        f"{element} *swap = {old.name}; {old.name} = {new.name}; {new.name} = swap;",
        *between,
        "}",
    ]


def nearby(program: Program, index: str, limit: str) -> str:
    """An index into 0..limit-1, for one that keeps 3 from both ends. Few leave its vicinity."""
    dice = program.dice
    far = dice.randint(4, 40)
    return dice.weighted({
        index: 20,
        f"{index} + {dice.randint(-3, 3)}": 20,
        f"({index} < {far} ? 0 : {index} - {far})": 4,
        f"({index} + {far} < {limit} ? {index} + {far} : {limit} - 1)": 4,
        dice.one_of(f"{limit} - 1 - {index}", f"{index} / 2", f"({index} + {far}) % {limit}",
                    f"{limit} / 2"): 1,
    })


def long_time_steps(program: Program) -> None:
    """Enough sweeps over enough memory for the runtime to tile them across time."""
    dice = program.dice
    is_flat = dice.chance(0.4)
    program.sizes = [(dice.randint(400_000, 500_000), 1, 1) if is_flat else
                     (dice.randint(900, 1500), dice.randint(400, 500), 1)]
    arrays = [program.array(U32, "n * m", plain=True) for _ in range(dice.randint(2, 4))]
    loops = []
    for _ in range(dice.randint(1, 3)):
        target, *sources = dice.shuffled(arrays)
        nest = [f"for (int i = {dice.randint(3, 9)}; i < n - {dice.randint(3, 9)}; i++)",
                *["for (int j = 3; j < m - 3; j++)"] * (not is_flat)]
        own = target["i" if is_flat else "i * m + j"]
        terms = [dice.choice(sources)[nearby(program, "i", "n") if is_flat else
                                      f"({nearby(program, 'i', 'n')}) * m + "
                                      f"{nearby(program, 'j', 'm')}"]
                 for _ in range(dice.randint(1, 3))]
        loops += [PARALLEL + " collapse(2)" * (not is_flat and dice.chance(0.7)), *nest,
                  f"{own} {dice.one_of('=', '+=')} 3 * {' - '.join(terms)} + step;"]
    first, second = (array.name for array in dice.shuffled(arrays)[:2])
    swap = f"{U32} *swap = {first}; {first} = {second}; {second} = swap;"
    program.loops = [
        f"for (int step = 0; step < {dice.randint(100, 130)}; step++) {{",
        *loops, *[swap] * dice.chance(0.7),
        f"if (step % {dice.randint(20, 90)} == 0) {{", *host_access(program, arrays[0]), "}",
        "}",
    ]
