"""Loops with no directive, many of which have dependences, for --offload-auto."""

from .datatypes import U8, U32, U64, Scalar
from .notes import NO_DIRECTIVES
from .program import Array, Program
from .spaces import upto


class Vectors:
    """Three arrays of n elements with margins. Now and then two of them overlap."""

    def __init__(self, program: Program) -> None:
        dice = program.dice
        program.preamble.append(NO_DIRECTIVES)
        self.program, self.element = program, dice.one_of(*program.reals, U32, U32, U64, U8)
        self.arrays = [program.array(self.element, "3 * n + 32") for _ in range(3)]
        if dice.chance(0.25):
            other = program.array(self.element, "3 * n + 40", plain=True)
            program.parameters[f"{self.element} *alias"] = f"{other.name} + {dice.randint(0, 3)}"
            self.arrays[:2] = [other, Array("alias", self.element, "3 * n + 32")]
        self.index = program.array(U32, "n", dice.one_of("random_below(n)", "n - 1 - e", "e / 2"))
        self.shift = program.scalar(U32, dice.one_of("0", "1", "n", "random_below(n + 1)"))

    def any(self, regularity: float = 12) -> str:
        subscript = self.program.dice.weighted({
            "i": regularity, "i + 1": 1, "i - 1": 1, "i + 7": 0.5, "2 * i": 0.5, "2 * i + 1": 0.5,
            "n - 1 - i": 0.5, f"i + {self.shift}": 1, self.index["i"]: 1, "0": 0.5, "n / 2": 0.5,
            "i / 2": 0.3})
        return self.program.dice.choice(self.arrays)[f"8 + {subscript}"]

    def costly(self) -> list[str]:
        """Defines `t` by enough work that the loop is worth distributing."""
        return [f"{self.element} t = {self.any(30)};",
                f"for (int k = 0; k < 9; k++) t = t / 2 + {self.any(30)} / 3 + k;"]


def statement(data: Vectors) -> list[str]:
    program, dice, element = data.program, data.program.dice, data.element
    value = dice.one_of(f"{data.any()} / 2 + {data.any()}", f"{data.any()} - i", "t")
    kind = dice.weighted({"store": 10, "update": 3, "sum": 3, "carry": 1, "running": 2, "most": 2,
                          "last": 1, "pack": 1, "tally": 1, "scratch": 2})
    if kind in ("store", "update"):
        lines = [f"{data.any()} {'=' if kind == 'store' else '+='} {value};"]
    elif kind == "tally":
        lines = [f"{program.array(U32, 'n')[data.index['i']]} += i;"]
    elif kind == "pack":
        count = program.variable(U32, "0")
        lines = [f"if ({data.any()} > 9) {program.array(element, 'n')[count + '++']} = {value};"]
    elif kind == "scratch":
        work = dice.name("w")
        program.before.append(f"{element} {work}[4]{' = {1}' * dice.chance(0.5)};")
        kept = "= {" in program.before[-1]
        if kept and dice.chance(0.5):
            program.after.append(f'add_integer({work}[2] > 9); report("{work}");')
        first = dice.one_of(0, 0, 1) * kept
        lines = [f"for (int k = {first}; k < 4; k++) {work}[k] = {value} + k;",
                 f"{data.any()} = {work}[{dice.one_of('0', 'i % 4', '3')}] / 2 + {work}[1];",
                 *[f"{work}[0] = t;"] * dice.chance(0.3)]
    else:
        x = program.variable(element, "1")
        lines = {"sum": [f"{x} += {value};"], "last": [f"{x} = {value};"],
                 "carry": [f"{data.any()} = {x};", f"{x} = {value};"],
                 "running": [f"{x} += {value};", f"{data.any(30)} = {x};"],
                 "most": [f"if ({data.any()} > {x}) {x} = {value};"]}[kind]
    guard = dice.weighted({"": 8, "i % 3": 1, f"{data.any()} > 9": 1, "t > 9": 1})
    return [f"if ({guard}) {{", *lines, "}"] if guard else lines


def vector_loop(program: Program) -> None:
    dice = program.dice
    program.choose_sizes(900)
    data = Vectors(program)
    header = dice.one_of(upto("i", "n"), upto("i", "n"), "for (int i = n - 1; i >= 0; i--) {",
                         "for (long i = 1; i < n; i += 2) {")
    start = data.costly() if dice.chance(0.5) else [f"{data.element} t = {data.any()};"]
    body = [line for _ in range(dice.randint(1, 3)) for line in statement(data)]
    program.loops = [header, *start, *body, "}"]


def matrix_nest(program: Program) -> None:
    """Rectangles and triangles of a square matrix, whose rows may be too short for it."""
    dice = program.dice
    program.preamble.append(NO_DIRECTIVES)
    program.choose_sizes(48)
    element: Scalar = dice.one_of(*program.reals, U32, U64)
    x, y = (program.array(element, "(n + 6) * (largest_n + 6)") for _ in range(2))
    pitch = dice.weighted({"n": 3, "(n + 2)": 2, "(largest_n + 2)": 2, "": 1}) or program.scalar(
        U32, dice.one_of("n", "n - 1", "n / 2", "n + 1"))
    counter = dice.one_of("int", "int", "long")

    def at(*counters: str) -> str:
        row, column = dice.weighted({("i", "j"): 6, ("j", "i"): 2, (counters[-1], "j"): 1,
                                     ("i", counters[-1]): 1, ("i", "i"): 0.5})
        down, right = (dice.weighted({"": 12, " + 1": 1, " - 1": 1}) for _ in range(2))
        return dice.one_of(x, x, y)[f"({row}{down} + 2) * (int){pitch} + {column}{right} + 2"]

    def loop(name: str, outer: str) -> str:
        first, end = dice.weighted({("0", "< n"): 3, ("0", f"< {outer}"): 1,
                                    ("0", f"<= {outer}"): 1, (outer, "< n"): 1,
                                    (f"{outer} + 1", "< n"): 1}) if outer else ("0", "< n")
        return f"for ({counter} {name} = {first}; {name} {end}; {name}++) {{"

    form = dice.one_of("flat", "flat", "mirror", "product", "pivot")
    counters = ("i", "j", "k") if form == "pivot" else ("i", "j")
    body = [f"{at(*counters)} {dice.one_of('=', '+=')} {at(*counters)} / 2 + {at(*counters)} / 4;"]
    if form == "mirror":
        body = [f"{element} t = {at('j')} / 2 + i;", f"{at('j')} = t;", f"{at('j')} = t - j;"]
    elif form == "product":
        body = [f"{element} t = 0;", loop("k", dice.one_of("", "i", "j")),
                f"t = t / 2 + {at('k')} / 4 - {at('k')} / 8;", "}", f"{at('j')} = t;"]
    is_pivot = form == "pivot"
    program.loops = [*[loop("k", "")] * is_pivot, loop("i", "k" * is_pivot),
                     loop("j", dice.one_of("i", "k") if is_pivot else "i"), *body, "}", "}",
                     *["}"] * is_pivot]
