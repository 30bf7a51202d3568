"""The headers of parallel loops and nests."""

from dataclasses import dataclass, field

from .datatypes import I8, I16, I32, I64, U8, U16, U32, U64
from .expressions import Value, values_in
from .program import PARALLEL, Program


@dataclass
class Space:
    """Each iteration has its own value of `index`, from 0 to below `extent`."""

    headers: list[str]
    index: str
    extent: str
    values: list[Value]
    clauses: list[str] = field(default_factory=list)

    def around(self, body: list[str]) -> list[str]:
        closing = ["}"] * len(self.headers)
        return [" ".join([PARALLEL, *self.clauses]), *self.headers, *body, *closing]


def upto(counter: str, count: str) -> str:
    return f"for (int {counter} = 0; {counter} < {count}; {counter}++) {{"


def parallel_nest(program: Program, headers: list[str], body: list[str]) -> list[str]:
    """A perfect nest, with its levels made parallel in one of the ways that users have."""
    style = program.dice.weighted({"collapse": 3, "each": 1, "outermost": 1})
    if style == "each":
        opening = [line for header in headers for line in (PARALLEL, header)]
    else:
        collapse = f" collapse({len(headers)})" if style == "collapse" else ""
        opening = [PARALLEL + collapse, *headers]
    return [*opening, *body, *["}"] * len(headers)]


def plain(program: Program) -> Space:
    program.choose_sizes(program.dice.weighted({70: 5, 200: 4, 1200: 1}))
    counter = program.dice.weighted({I32: 5, I64: 1, U32: 1, U64: 2})
    return Space([f"for ({counter} i = 0; i < ({counter})n; i++) {{"], "i", "n",
                 [Value("i", counter)])


def stepped(program: Program) -> Space:
    """Any type of counter, direction, step and comparison. The counter never wraps."""
    dice = program.dice
    counter = dice.one_of(I8, U8, I16, U16, I32, I32, U32, I64, U64)
    longest_step = dice.one_of(1, 1, 2, 3)
    program.choose_sizes(110 // longest_step if counter.bits == 8 else 150)
    step = str(longest_step)
    if dice.chance(0.3):
        step = program.scalar(I32, f"1 + random_below({longest_step})")
    low = dice.randint(longest_step, 5)
    high = f"({counter})({low} + (n - 1) * {step})"
    rising = dice.chance(0.6)
    first, last = (str(low), high) if rising else (high, str(low))
    sign, beyond = ("+", "<") if rising else ("-", ">")
    mirrored = ">" if rising else "<"
    test = dice.one_of(
        f"i {beyond} ({counter})({last} {sign} 1)",
        f"i {beyond}= {last}",
        f"{last} {mirrored}= i",
        f"i != ({counter})({last} {sign} {step})",
    )
    advances = [f"i {sign}= {step}", f"i = i {sign} {step}"]
    if step == "1":
        advances += [f"i{sign}{sign}", f"{sign}{sign}i"]
    start = f"{counter} i = {first}"
    if dice.chance(0.3):
        program.before.append(f"{counter} i;")
        program.after.append('add_integer(i); report("i");')
        start = f"i = {first}"
    return Space([f"for ({start}; {test}; {dice.choice(advances)}) {{"],
                 "i", f"n * {longest_step} + 5", [Value("i", counter)])


def straddling_zero(program: Program) -> Space:
    """A negative start; the tiny trial may be empty."""
    program.choose_sizes(120)
    return Space(["for (int i = -n; i < n - 6; i++) {"], "(i + n)", "2 * n", [Value("i", I32)])


def by_pointer(program: Program) -> Space:
    dice = program.dice
    program.choose_sizes(150)
    element = program.element_type()
    base = program.array(element, "n + 1", plain=True).name
    header = dice.one_of(f"{base}; it != {base} + n; ++it", f"{base}; it < {base} + n; it++",
                         f"{base} + n; it > {base}; it--")
    return Space([f"for ({element} *it = {header}) {{"], f"(it - {base})", "n + 1",
                 values_in("(*it)", element))


def by_range(program: Program) -> Space:
    program.choose_sizes(150)
    element = program.scalar_type()
    base = program.array(element, "n", plain=True).name
    program.before.append(f"std::vector<{element}> items({base}, {base} + n);")
    return Space(["for (const auto &item : items) {"], "(&item - items.data())", "n",
                 [Value("item", element)])


def rectangle(program: Program) -> Space:
    deep = program.dice.chance(0.3)
    program.choose_sizes(*((4, 5, 20) if deep else program.dice.one_of((9, 40), (40, 5))))
    counters = "ijk"[: 2 + deep]
    headers = [upto(counter, size) for counter, size in zip(counters, "nmp")]
    if program.dice.chance(0.2):
        headers[1] = "for (int j = m - 1; j >= 0; j--) {"
    index = "((i * m + j) * p + k)" if deep else program.dice.one_of("(i * m + j)", "(j * n + i)")
    return Space(headers, index, "n * m * p", [Value(counter, I32) for counter in counters],
                 [f"collapse({program.dice.one_of(1, 2, len(counters), len(counters))})"])


def triangle(program: Program) -> Space:
    program.choose_sizes(24)
    inner, packable = program.dice.one_of(("j = 0; j <= i", True), ("j = 0; j < i", True),
                                          ("j = i; j < n", False), ("j = i + 1; j < n", False))
    packed = packable and program.dice.chance(0.4)
    return Space([upto("i", "n"), f"for (int {inner}; j++) {{"],
                 "(i * (i + 1) / 2 + j)" if packed else "(i * n + j)",
                 "n * (n + 1) / 2" if packed else "n * n",
                 [Value("i", I32), Value("j", I32)], ["collapse(2)"])


def random_space(program: Program) -> Space:
    shapes = {plain: 8, stepped: 5, straddling_zero: 1, by_pointer: 1.5, rectangle: 3,
              triangle: 1.5, by_range: 6 * program.is_cxx}
    return program.dice.weighted(shapes)(program)
