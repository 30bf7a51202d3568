"""Nests with the pragma on the outer loop alone, whose inner loops may or may not be independent.

Each iteration keeps to its own plane. Within that, rows may overlap and lines may be coupled.
"""

from .datatypes import I32, U8, U16, U32, U64, Scalar
from .program import Program
from .spaces import parallel_nest, upto


def element_type(program: Program) -> Scalar:
    return program.dice.one_of(*program.reals, *program.reals, U32, U32, U64, U16, U8)


class Planes:
    """Two arrays of n planes, with m rows of p structs each and a margin of rows around them."""

    MARGIN = 20

    def __init__(self, program: Program, fields: int) -> None:
        dice = program.dice
        self.fields, self.element = fields, element_type(program)
        self.pitch = dice.weighted({"p": 3, "(p + 3)": 1, "": 2}) or program.scalar(
            I32, dice.one_of("p", "p + 1", "p - 1", "p / 2", "random_below(p + 3)"))
        self.index = dice.one_of("", "", "(long)")
        self.size = f"(m + {2 * self.MARGIN}) * (p + {2 * self.MARGIN})"
        self.data, self.other = (program.array(self.element, f"n * {self.size} * {fields}")
                                 for _ in range(2))

    def offset(self, row: str, column: str, field: str) -> str:
        cell = (f"{self.index}i * {self.size} + ({row} + {self.MARGIN}) * {self.pitch} + "
                f"{column} + {self.MARGIN}")
        return f"({cell}) * {self.fields} + {field}"


def line_solves(program: Program) -> None:
    """A recurrence along each row or column, with a work array."""
    dice = program.dice
    program.choose_sizes(3, 40, 40)
    fields = dice.one_of(1, 1, 1, 2, 3, 5)
    planes = Planes(program, fields)
    element, along_rows = planes.element, dice.chance(0.5)
    lines, steps = ("m", "p") if along_rows else ("p", "m")

    def at(line: str, step: str, field: str = "f") -> str:
        return planes.offset(*((line, step) if along_rows else (step, line)), field)

    def each(statement: str) -> str:
        return f"for (int f = 0; f < {fields}; f++) {statement}"

    x, y = planes.data, planes.other
    coupling = dice.weighted({"0": 6, "1": 1, "-1": 1, "-17": 1, "": 3}) or program.scalar(
        I32, dice.one_of("0", "0", "random_below(39) - 19", "-8", "-7", "-16", "-15"))
    work = f"{element} w[41][{fields}];"
    home = dice.weighted({"line": 3, "plane": 3, "carried": 2, "kept": 1, "none": 2})
    start = each(f"w[0][f] = {'w[1][f] + ' * (home == 'carried')}{x[at('l', '0')]};")
    forward = each(f"w[s][f] = w[s - 1][(f + 1) % {fields}] / 2 + {y[at('l', 's')]} - "
                   f"{x[at(f'l + {coupling}', 's')]};")
    if home == "none":
        work = start = ""
        forward = each(f"{x[at('l', 's')]} += {x[at(f'l + {coupling}', 's - 1', '0')]} / 2;")
    result = y[at("l", "s")] if home == "none" else "w[s][f]"
    backward = each(f"{x[at('l', 's')]} = {result} + "
                    f"{x[at('l', 's + 1', dice.one_of('f', '0'))]} / 4;")
    if dice.chance(0.2):
        backward = f"if ({dice.one_of(x, y)[at('l', 's', '0')]} > 9) {backward}"
    body = [upto("l", lines), *[work] * (home == "line"), start,
            f"for (int s = 1; s < {steps}; s++) {forward}",
            f"for (int s = {steps} - {dice.randint(1, 2)}; s >= {dice.randint(0, 1)}; s--) "
            f"{backward}", "}"]
    if home == "carried":
        body.insert(0, each("w[1][f] = f;"))
    if home == "kept":
        body.append(f"{y[at('0', '0', '0')]} = w[0][0];")
    program.loops = parallel_nest(program, [upto("i", "n")], [*[work] * (home != "line"), *body])


def row_transforms(program: Program) -> None:
    """Passes over each row in place, in an order that no analysis can follow."""
    dice = program.dice
    program.choose_sizes(3, 36, 40)
    fields = dice.one_of(1, 2)
    planes = Planes(program, fields)

    def at(column: str, field: str = "f") -> str:
        return planes.data[planes.offset("l", column, field)]

    butterflies = [
        "for (int half = 1; half < p; half *= 2)",
        "for (int base = 0; base < p; base += 2 * half)",
        f"for (int k = base; k < base + half && k + half < p; k += {dice.one_of(1, 1, 1, 2)})",
        f"for (int f = 0; f < {dice.one_of(fields, fields, 1)}; f++) {{",
        f"{planes.element} a = {at('k')}, b = {at('k + half', f'{fields - 1} - f')} / 2;",
        f"{at('k')} = a + b; {at('k + half')} = a - b;", "}"]
    shuffle = [
        "for (int k = 0, to = 0; k < p; k++, to = (to * 5 + 3) % p)",
        f"for (int f = 0; f < {fields}; f++) {{",
        f"{planes.element} a = {at('k')}; {at('k')} = {at('to')}; {at('to')} = a;", "}"]
    passes = dice.one_of(butterflies, shuffle, shuffle + butterflies)
    if dice.chance(0.3):
        passes += [line.replace(planes.data.name, planes.other.name)
                   for line in dice.one_of(butterflies, shuffle)]
    if planes.pitch == "p" and dice.chance(0.5):
        program.loops = parallel_nest(program, [upto("i", "n"), upto("l", "m")], passes)
    else:
        program.loops = parallel_nest(program, [upto("i", "n")], [upto("l", "m"), *passes, "}"])


def struct_sweeps(program: Program) -> None:
    """Loops along rows of structs, which treat the fields alike or each in its own way."""
    dice = program.dice
    program.choose_sizes(3, 5, 70)
    fields = dice.one_of(2, 3, 5, 6, 9)
    planes = Planes(program, fields)
    x, y = planes.data, planes.other

    def near(field: str) -> str:
        row, column = (dice.weighted({"0": 5, "1": 1, "-1": 1}) for _ in range(2))
        return dice.one_of(x, y, y)[planes.offset(f"l + {row}", f"s + {column}", field)]

    def own(field: str) -> str:
        return x[planes.offset("l", "s", field)]

    def updates(chosen: list[int]) -> list[str]:
        return [f"{own(str(f))} {dice.one_of('=', '+=')} {near(str(dice.randrange(fields)))} / 2 + "
                f"{near(str(f))};" for f in dice.one_of(chosen, dice.shuffled(chosen))]

    written = dice.one_of(list(range(fields)),
                          sorted(dice.sample(range(fields), dice.randint(1, fields))))
    form = dice.one_of("alike", "apart", "apart", "branch")
    if form == "alike":
        body = [f"for (int f = 0; f < {dice.one_of(fields, fields, fields - 1)}; f++) "
                f"{own('f')} += {near('f')} / 2 - {near('f')}{' + f' * dice.chance(0.2)};"]
    elif form == "apart":
        body = updates(written) + updates(written[:2]) * dice.chance(0.3)
    else:
        body = [f"if ({near('0')} > 9) {{", *updates(written), "} else {",
                *updates(dice.one_of(written, written[1:])), "}"]
    program.loops = parallel_nest(program, [upto("i", "n")],
                                  [upto("l", "m"), upto("s", "p"), *body, "}", "}"])


def phases(program: Program) -> None:
    """Several loops along each row, over all of it or on one side of the diagonal."""
    dice = program.dice
    program.choose_sizes(70, 3, 70)
    planes = Planes(program, 1)
    x, y = planes.data, planes.other

    def at(column: str) -> str:
        return planes.offset("0", column, "0")

    def phase() -> str:
        first, end = dice.one_of(("0", "p"), ("0", "p"), ("1", "p"), ("i", "p"), ("i + 1", "p"),
                                 ("0", "(i < p ? i : p)"))
        target = dice.one_of(x, y)
        source = dice.one_of(x, y)[at(dice.one_of("s", "s", "s - 1", "s + 1", "p - 1 - s", "0"))]
        update = dice.one_of(
            f"{target[at('s')]} += {source} / 2 + s;",
            f"{{ {planes.element} t = 0; for (int l = 0; l < m; l++) t += {source} / 4 + l; "
            f"{target[at('s')]} = t; }}")
        guard = "if (i % 3) " * dice.chance(0.15)
        return f"{guard}for (int s = {first}; s < {end}; s++) {update}"

    program.loops = parallel_nest(program, [upto("i", "n")],
                                  [phase() for _ in range(dice.randint(1, 3))])


def block_sums(program: Program) -> None:
    """Reductions of bytes that go on from row to row, or are looked at in between."""
    dice = program.dice
    program.choose_sizes(5, 6, 70)
    x, y = (program.array(U8, "(n + m + 20) * (p + 40)") for _ in range(2))
    kind = dice.one_of(I32, I32, U32, U64, U16, U8)
    out = program.array(kind, "n")
    here, there = x["(i + l) * (p + 20) + s"], y["(i + l) * (p + 20) + s + k"]
    term = dice.one_of(f"__builtin_abs({here} - {there})", f"__builtin_abs({here} - {there})",
                       here, f"({here} > {there} ? {here} - {there} : {there} - {here})",
                       f"__builtin_abs((signed char){here} - {there})",
                       f"{here} * {there} + {here}")
    operator = dice.weighted({"+=": 6, "-=": 1, "^=": 1})
    rows, columns = dice.one_of("m", "3", "8", "16"), dice.one_of("p", "8", "16", "16", "17", "32")
    between = dice.weighted({"": 5, "sum += l;": 1, "sum ^= l;": 1, "all += sum;": 1,
                             "if (sum > 900) break;": 1, "if (l % 2) continue;": 1,
                             "if (l == 2) sum = 1;": 1,
                             f"for (int s = 0; s < 16; s++) sum += {there};": 1})
    inner = f"for (int s = 0; s < {columns}; s++) sum {operator} {term};"
    start = f"{kind} sum = {dice.one_of('0', 'i')};"
    afterwards = dice.one_of("all = all / 2 + sum;",
                             f"for (int s = 0; s < p; s++) all += {y['i + s']} ^ sum;")
    is_whole = dice.chance(0.3)
    program.loops = parallel_nest(program, [upto("i", "n")], [
        f"{kind} all = 0;", *[start] * is_whole, "for (int k = 0; k < 3; k++) {",
        *[start] * (not is_whole), upto("l", rows), *dice.shuffled([inner, between]), "}",
        *[afterwards] * (not is_whole), "}",
        f"{out['i']} = all{' + sum' * is_whole};"])


def updates_in_place(program: Program) -> None:
    """Adds to one array in another, which may be the same. Its rows may overlap."""
    dice = program.dice
    program.choose_sizes(3, 12, 70)
    planes = Planes(program, 1)
    length = f"n * {planes.size}"
    buffer = program.buffer(planes.element, f"2 * {length}").name
    program.parameters[f"{planes.element} *out"] = buffer
    program.parameters[f"{planes.element} *base"] = (
        f"{buffer} + {dice.weighted({'0': 5, '1': 1, length: 1})}")
    own = planes.offset(dice.one_of("l", "l", "l", "0", "l / 2"), "s", "0")
    above = planes.other[planes.offset("l - 1", "s", "0")]
    update = f"out[{own}] = base[{own}] / 2 + {above} + s;"
    if dice.chance(0.3):
        update = (f"{{ {planes.element} t = 0; for (int k = 0; k < m; k++) t += {above} / 4 + k; "
                  f"out[{own}] = base[{own}] / 2 + t; }}")
    program.loops = parallel_nest(program, [upto("i", "n")],
                                  [upto("l", "m"), upto("s", "p"), update, "}", "}"])
