"""Loops whose addresses come from memory, or whose arrays overlap harmlessly."""

from .datatypes import I32, I64, U16, U32
from .expressions import Scope, Value
from .program import Program
from .spaces import parallel_nest, upto


def over_n(program: Program, body: list[str]) -> list[str]:
    return parallel_nest(program, [upto("i", "n")], body)


def sparse_rows(program: Program) -> None:
    dice = program.dice
    program.choose_sizes(90, 200)
    element = dice.one_of(*program.reals, U32)
    starts = program.array(dice.one_of(I32, I64), "n + 1", "e * 4 + random_below(5)")
    columns = program.array(dice.one_of(I32, U16, I64), "n * 4 + 5", "random_below(m)")
    values, x, y = (program.array(element, length) for length in ("n * 4 + 5", "m", "n"))
    program.loops = over_n(program, [
        f"{element} sum = 0;",
        f"for (int k = {starts['i']}; k < {starts['i + 1']}; k++) "
        f"sum += {values['k']} * {x[columns['k']]};",
        f"{y['i']} = sum;",
    ])


def scatter(program: Program) -> None:
    """Distinct targets with gaps between them. A wild one marks an element to skip."""
    program.choose_sizes(200)
    element = program.scalar_type()
    distinct = "e * 1009 % n * 2 + random_below(2)"
    places = program.array(I32, "n", f"random_below(5) ? (long)({distinct}) : -100000000")
    source, target = program.array(element, "n")["i"], program.array(element, "2 * n")[places["i"]]
    value = Scope(program, [Value(target, element), Value(source, element)]).expression(element)
    program.loops = over_n(program, [f"if ({places['i']} >= 0) {target} = {value};"])


def search(program: Program) -> None:
    program.choose_sizes(150, 100)
    element = program.dice.one_of(I32, I64, *program.reals)
    table = program.array(element, "m", "e * 3 + random_below(3)")
    keys, found = program.array(element, "n", "random_below(3 * m + 5)"), program.array(I32, "n")
    program.loops = over_n(program, [
        "int low = 0, high = m;",
        "while (low < high) {",
        "int middle = (low + high) / 2;",
        f"if ({table['middle']} < {keys['i']}) low = middle + 1; else high = middle;",
        "}",
        f"{found['i']} = low;",
    ])


def neighbours(program: Program) -> None:
    """Each point walks the cells near its own, and sums over members that pass a cut-off."""
    dice = program.dice
    program.choose_sizes(120, 12)
    real = dice.one_of(*program.reals)
    home, counts = program.array(I32, "n", "random_below(m)"), program.array(
        I32, "m", f"random_below({dice.one_of(4, 41)})")
    members = program.array(dice.one_of(I32, U16), "m * 40", "random_below(n)")
    places, masses, sums, hits = (program.array(real, "n") for _ in range(4))
    scope = Scope(program, [Value(name, real) for name in ("gap", masses["j"], "sum")])
    program.loops = over_n(program, [
        f"{real} sum = 0, hit = 0;",
        f"for (int first = {home['i']} / 2; first <= {home['i']}; first += 2)",
        "for (int c = first; c < first + 3 && c < m; c++) {",
        dice.one_of("", "", "", "sum /= 2;", "hit = 0;"),
        f"for (int k = 0; k < {counts['c']}; k++) {{",
        f"int j = {members['c * 40 + k']};",
        f"{real} gap = {places['i']} - {places['j']};",
        f"if ({dice.one_of('gap < 1', 'gap > 0 && gap < 50', 'gap * gap < 900', 'gap < sum')}) {{",
        f"sum += ({scope.expression(real)}) * gap / (3 + gap * gap);",
        f"hit += {masses['j']} / (1 + gap * gap);",
        "}", "}", "}",
        f"{sums['i']} = sum; {hits['i']} = hit;",
    ])


def jagged_rows(program: Program) -> None:
    """Rows that are allocated one by one, and reached through a table of pointers."""
    dice = program.dice
    program.choose_sizes(60, 12)
    element = program.scalar_type()
    with_length = dice.chance(0.5)
    row, data, length = f"{element} *", "rows[{}]", "({} * 7 % m + 1)"
    stored_length = ""
    if with_length:
        program.file_scope.append(f"typedef struct {{ short length; {element} *data; }} Row;")
        stored_length = f"rows[r].length = {length.format('r')}; "
        row, data, length = "Row", "rows[{}].data", "rows[{}].length"
    items, count = data.format("r"), length.format("r")
    size, each_row = f"{count} * sizeof({element})", "for (int r = 0; r < n; r++) {"
    program.setup += [
        f"{row} *rows = ({row} *)malloc(n * sizeof({row}));",
        each_row, f"{stored_length}{items} = ({element} *)allocate({size});",
        f"EACH({count}) {items}[e] = random_below(100);", "}",
    ]
    program.parameters[f"{row} *rows"] = "rows"
    program.teardown += [
        each_row, f"EACH({count}) add_real({items}[e]);", f"release({items}, {size});", "}",
        'report("rows"); free(rows);',
    ]
    item = f"{data.format('i')}[j]"
    value = Scope(program, [Value("last", element), Value(item, element)]).expression(element)
    write_back = f" {item} = last;" * dice.chance(0.6)
    program.loops = over_n(program, [
        f"{element} last = 1;",
        upto("j", length.format("i")), f"last = {value};{write_back}", "}",
        f"{program.array(element, 'n')['i']} = last;",
    ])


def row_table(program: Program) -> str:
    """n rows of n numbers, which are allocated one by one."""
    name, size = program.dice.name("t"), "n * sizeof(u32)"
    each_row = "for (int r = 0; r < n; r++) {"
    program.setup += [
        f"u32 **{name} = (u32 **)malloc(n * sizeof(u32 *));",
        each_row, f"{name}[r] = (u32 *)allocate({size});",
        f"EACH(n) {name}[r][e] = random_below(100);", "}",
    ]
    program.parameters[f"u32 **{name}"] = name
    program.teardown += [
        each_row, f"EACH(n) add_integer({name}[r][e]);", f"release({name}[r], {size});", "}",
        f'report("{name}"); free({name});',
    ]
    return name


def row_products(program: Program) -> None:
    """Each access and each guard depends on some of three loops, which inspectors exploit."""
    dice = program.dice
    program.choose_sizes(24)
    a, b, c = (row_table(program) for _ in range(3))
    order = program.array(I32, "n", "random_below(n)")

    def index(counters: str = "ijk") -> str:
        x = dice.choice(counters)
        return dice.one_of(x, x, x, f"n - 1 - {x}", order[x], "n / 2")

    def guard(counters: str = "ijk") -> str:
        return dice.one_of(f"{index(counters)} % 3 == 1", f"{index(counters)} > {index(counters)}")

    terms = [f"{f'if ({guard()}) ' * dice.chance(0.3)}sum += {table}[{index()}][{index()}];"
             for table in (a, b)]
    if dice.chance(0.3):
        terms.insert(dice.randint(0, 2), f"if ({guard()}) {dice.one_of('break', 'continue')};")
    skip = [f"if ({guard('ij')}) continue;"] * dice.chance(0.2)
    program.loops = parallel_nest(program, [upto("i", "n"), upto("j", "n")], [
        *skip, dice.one_of("u32 sum = 0;", f"#define sum {c}[i][j]"),
        f"for (int k = {dice.one_of(0, 0, 0, 'i', 'j')}; k < n; k++) {{", *terms, "}",
        f"{c}[i][j] = sum + 1;", "#undef sum",
    ])


def aliased_views(program: Program) -> None:
    """Three pointers into one buffer: two are read and one is written."""
    program.choose_sizes(200)
    element = program.scalar_type()
    buffer = program.buffer(element, "3 * n + 2").name
    stride, offsets = program.dice.one_of(
        (1, ("0", "0", "0")), (1, ("0", "n", "n")), (1, ("0", "1", "n + 1")),
        (1, ("2 * n", "0", "n")), (2, ("0", "1", "1")), (3, ("0", "2", "1")),
    )
    for name, offset in zip("xyz", offsets):
        program.parameters[f"{element} *{name}"] = f"{buffer} + {offset}"
    x, y, z = (f"{name}[i * {stride}]" for name in "xyz")
    scope = Scope(program, [Value(x, element), Value(y, element)])
    # A second statement sees the first one's store wherever the views coincide.
    program.loops = over_n(program, [f"{z} = {scope.expression(element)};"
                                     for _ in range(program.dice.randint(1, 2))])


def aliased_rows(program: Program) -> None:
    """Views of one matrix that keep to their rows: the same, side by side, or shifted."""
    dice = program.dice
    program.choose_sizes(12, 14)
    element = program.scalar_type()
    buffer = program.buffer(element, "n * (3 * m + 2)").name
    for name in "xyz":
        offset = dice.one_of("0", "0", "0", "1", "m", "2 * m + 1")
        program.parameters[f"{element} *{name}"] = f"{buffer} + {offset}"
    views = [f"{name}[i * (3 * m + 2) + j]" for name in "xyz"]
    body = []
    for _ in range(dice.randint(1, 2)):
        scope = Scope(program, [Value(view, element) for view in dice.sample(views, 2)])
        body += [upto("j", "m"),
                 *(f"{view} = {scope.expression(element)};"
                   for view in dice.sample(views, dice.randint(1, 2))), "}"]
    program.loops = over_n(program, body)
