"""A few rows, each with loops and statements that pass values to each other."""

from .datatypes import U8, U16, U32, U64
from .program import PARALLEL, Program
from .solvers import element_type
from .spaces import upto


def staged_rows(program: Program) -> None:
    """There are so few rows that even a small device splits them into kernels."""
    dice = program.dice
    levels = dice.weighted({1: 3, 2: 1})
    program.choose_sizes(3 if levels == 1 else 1, 3, 150)
    element, integer = element_type(program), dice.one_of(U32, U32, U64, U16, U8)
    row = "i" if levels == 1 else "(i * m + l)"
    x, y = (program.array(element, "n * m * (p + 2)") for _ in range(2))
    words, heads = program.array(integer, "n * m * (p + 2)"), program.array(element, "n * m")
    counts = program.array(U32, "7")
    total = program.variable(U64, "3") if dice.chance(0.3) else ""
    has_work_array = dice.chance(0.3)

    def at(*columns: str) -> str:
        return f"{row} * (p + 2) + 1 + {dice.choice(columns)}"

    def along(statement: str) -> str:
        first, end = dice.weighted({("0", "p"): 6, ("1", "p - 1"): 2, ("i", "p"): 1,
                                    ("0", "p - sum % 3"): 1})
        return f"for (int s = {first}; s < (int)({end}); s++) {statement}"

    def source() -> str:
        arrays = [dice.one_of(x, y)[at("s", "s", "s", "s - 1", "p - 1 - s")]]
        return dice.choice(arrays + ["w[p - 1 - s]"] * has_work_array)

    def known() -> str:
        return dice.one_of("best", "head", "(sum & 15)", "is_found")

    def step() -> str:
        steps = {
            along(f"sum {dice.one_of('+=', '+=', '^=', '|=')} {words[at('s')]};"): 4,
            along(f"sum += {words[at('s')]} += sum % 2 + s;"): 1,
            along(f"sum += {words[at('s')]} += is_found + s;"): 2,
            along(f"{{ {element} e = {source()}; best = e > best ? e : best; }}"): 3,
            along(f"head = head / 2 + {source()} / 4;"): 1,
            along(f"if ({source()} > 7) {{ is_found = 1; break; }}"): 1,
            along(f"{dice.one_of(x, y)[at('s')]} += {source()} / 2 + {known()} / 4;"): 6,
            f"head = {dice.one_of(x, y)[at('0', 'p / 2', '-1')]};": 2,
            f"{dice.one_of(x, y)[at('0', 'p - 1')]} = {known()};": 2,
            f"{heads[row]} += {known()} / 2;": 2,
            along(f"w[s] = {x[at('s')]} / 2 + {known()} / 4;"): 3 * has_work_array,
            along(f'_Pragma("kfe atomic") {counts[words[at("s")] + " % 7"]} += s;'): 1,
            f"{total} += sum;": 2 * bool(total),
            along(f"{total} += {words[at('s')]};"): 2 * bool(total),
        }
        guard = dice.weighted({"": 10, "if (p > 9) ": 1, "if (i != 1) ": 1, "if (sum % 2) ": 1})
        return guard + dice.weighted(steps)

    headers = [upto("i", "n"), upto("l", "m")][:levels]
    program.loops = [
        PARALLEL + " collapse(2)" * (levels == 2 and dice.chance(0.5)), *headers,
        f"{element} best = 0, head = 1; {integer} sum = i; int is_found = 0;",
        *[f"{element} w[150]; for (int s = 0; s < p; s++) w[s] = s;"] * has_work_array,
        *(step() for _ in range(dice.randint(2, 5))),
        *[f"{heads[row]} += best / 2 + head / 4 + sum % 8;"] * dice.chance(0.7),
        *["}"] * levels]
