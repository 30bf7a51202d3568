"""Nests that come back to the same few elements: rows in each pass of a loop, or a small array."""

from .program import Program
from .solvers import Planes
from .spaces import parallel_nest, upto


def reused_rows(program: Program) -> None:
    """Each line compares its row with those of many others, and then blends those into another."""
    dice = program.dice
    program.choose_sizes(*dice.one_of((3, 40, 40), (40, 40, 12)))
    planes = Planes(program, 1)
    x, y, element = planes.data, planes.other, planes.element
    length = dice.one_of("p", "p", "p", "(p - 3)", "19", "(l < p ? l : p)")
    first, end = dice.one_of(("0", "m"), ("0", "l + 1"), ("0", "l"), ("l", "m"), ("1", "m - l % 3"),
                             ("0", "(l & ~3)"))

    def own(column: str = "d") -> str:
        return x[planes.offset("l", column, "0")]

    def given(row: str, column: str = "d") -> str:
        return y[planes.offset(row, column, "0")]

    def along(statement: str) -> str:
        guard = dice.weighted({"": 8, "if (s % 2) ": 1, "if (p > 5) ": 1, "if (l % 3) ": 1})
        return f"{guard}for (int d = 0; d < {length}; d++) {statement}"

    others = f"for (int s = {first}; s < {end}; s++) {{"
    compare = [
        others, f"{element} sum = {dice.one_of('0', '0', 's', 'best', 'w[s]')};",
        along(f"sum = sum / 2 + {dice.one_of(given('l'), given('l'), own())} / 4 - "
              f"{given('s')} / 8;"),
        dice.one_of("w[s] = sum;", "w[s] = sum;", "w[s + 1] = sum / 2;", "w[s / 2] += sum / 2;"),
        dice.one_of("", "if (sum > best) best = sum;", "best = best / 2 + sum;"), "}"]
    also = dice.weighted({"": 6, own("d + 1"): 1, own("0"): 1, own("p - 1 - d"): 1})
    blend = [
        others, f"{element} weight = w[s] / 4;",
        along(f"{'if (d != s) ' * dice.chance(0.1)}{own()} = {own()} / 2 + "
              f"(weight = weight / 2 - {given('s')}){f' + {also} / 4' * bool(also)};"),
        dice.weighted({"": 6, f"{own('1')} += 1;": 1, "w[s + 1] += 1;": 1,
                       "if (weight > 40) break;": 1}), "}"]
    body = [f"{element} w[42], best = 0;", "for (int s = 0; s <= m; s++) w[s] = s;",
            *dice.one_of(compare, blend, compare + blend, blend + blend),
            f"{own('-1')} += best + w[m / 2];"]
    if planes.pitch == "(p + 3)" and length != "19" and dice.chance(0.6):
        program.loops = parallel_nest(program, [upto("i", "n"), upto("l", "m")], body)
    else:
        program.loops = parallel_nest(program, [upto("i", "n")], [upto("l", "m"), *body, "}"])


def small_arrays(program: Program) -> None:
    """Each step along a row sorts or eliminates in a private array, by loops over a triangle."""
    dice = program.dice
    program.choose_sizes(4, 3, 70)
    planes = Planes(program, 1)
    size, element = dice.randint(3, 9), planes.element
    near = planes.other[planes.offset("a / 3", "s + a % 3", "0")]
    triangle = dice.one_of(f"for (int b = a + 1; b < {size}; b++)", "for (int b = 0; b < a; b++)",
                           f"for (int b = {size - 1}; b > a; b--)")
    step = dice.one_of(f"if (v[b] < v[a]) {{ {element} t = v[a]; v[a] = v[b]; v[b] = t; }}",
                       "v[a] -= v[b] / 4;", "for (int c = 0; c < b; c++) v[b] += v[c] / 8;")
    array = f"{element} v[{size}];"
    is_inside = dice.chance(0.7)
    program.loops = parallel_nest(program, [upto("i", "n")], [
        *[array] * (not is_inside), upto("s", "p"), *[array] * is_inside,
        f"for (int a = 0; a < {size}; a++) v[a] = {near};",
        f"for (int a = 0; a < {dice.randint(2, size)}; a++) {triangle} {step}",
        f"{planes.data[planes.offset('0', 's', '0')]} = v[{dice.randrange(size)}];", "}"])


def short_nests(program: Program) -> None:
    """Nests of short loops fill a private block, and read it in another order."""
    dice = program.dice
    program.choose_sizes(9, 1, 1)
    element = Planes(program, 1).element
    counts = [dice.randint(3, 8) for _ in range(3)]
    cells = counts[0] * counts[1] * counts[2]
    x, y = (program.array(element, f"n * {cells} + 9") for _ in range(2))
    nest = " ".join(f"for (int {name} = 0; {name} < {count}; {name}++)"
                    for name, count in zip("abc", counts))
    cell = f"i * {cells} + (a * {counts[1]} + b) * {counts[2]} + c"
    earlier = dice.weighted({"": 5, " + (c ? v[a][b][c - 1] / 2 : 0)": 1,
                             " + (b ? v[a][b - 1][c] / 2 : 0)": 1,
                             " + (a ? v[a - 1][b][c] / 2 : 0)": 1})
    target = dice.weighted({cell: 5, f"i * {cells} + a * {counts[2]} + c": 1,
                            f"i * {cells} + a + b + c": 1})
    program.loops = parallel_nest(program, [upto("i", "n")], [
        f"{element} v[{counts[0]}][{counts[1]}][{counts[2]}];",
        f"{nest} v[a][b][c] = {y[cell]} / 2 + b{earlier};",
        f"{nest} {x[target]} += v[{counts[0] - 1} - a][b][{counts[2] - 1} - c] / 2 + c;"])
