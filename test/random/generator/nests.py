"""Loop nests of the kinds that the scheduler reshapes."""

from collections.abc import Callable

from .datatypes import I8, I16, I32, U8, U16, U32, Scalar
from .expressions import Scope, Value
from .program import PARALLEL, SMALL, Program
from .spaces import parallel_nest, upto

SIZES = {"i": "n", "j": "m", "k": "p"}


def tensor(program: Program, element: Scalar, axes: str, fill: str = "") -> Callable[..., str]:
    """An array over the counters `axes`. Returns a function from subscripts to an element."""
    sizes = [SIZES[axis] for axis in axes]
    if len(axes) > 1 and program.dice.chance(0.2):
        sizes[-1] = f"({sizes[-1]} + 3)"
    as_rows = len(axes) == 2 and not program.is_cxx and program.dice.chance(0.3)
    array = program.array(element, " * ".join(sizes), fill, plain=as_rows)
    rows = f"{array.name}_rows"
    if as_rows:
        program.before.append(f"{element} (*{rows})[{sizes[1]}] = (void *){array.name};")

    def element_at(**subscripts: str) -> str:
        indices = [subscripts.get(axis, axis) for axis in axes]
        if as_rows:
            return f"{rows}[{indices[0]}][{indices[1]}]"
        flat = indices[0]
        for size, index in zip(sizes[1:], indices[1:]):
            flat = f"({flat}) * {size} + {index}"
        return array[flat]

    return element_at


def any_order(program: Program, axes: str) -> str:
    return "".join(program.dice.shuffled(list(axes)))


def headers(axes: str) -> list[str]:
    return [upto(axis, SIZES[axis]) for axis in axes]


def finish(program: Program, result: Scalar, *values: Value) -> str:
    """The first of `values`, or something computed from them."""
    if program.dice.chance(0.6):
        return values[0].text
    return Scope(program, [*values[::-1]]).expression(result, 1)


def contraction(program: Program) -> None:
    """Matrix products, matrix-vector products and all-pairs sums, in any order of indices."""
    dice = program.dice
    free, left, right = dice.one_of(*[("ij", "ik", "kj")] * 3, ("i", "ik", "k"), ("i", "i", "k"),
                                    ("ij", "ik", "k"), ("ij", "ijk", "jk"))
    program.choose_sizes(*((90, 1, 50) if free == "i" else dice.one_of((20, 40, 12), (36, 20, 9))))
    total = dice.one_of(*program.reals, *program.reals, U32, I32)
    element = total if total.real else dice.one_of(U8, I16, total)
    # Inexact sums show any change of order that the user did not allow.
    reorder = dice.chance(0.2)
    fill = SMALL if reorder or (total.signed and not total.real) else ""
    a, b = (f"({total})" + tensor(program, element, any_order(program, axes), fill)()
            for axes in (left, right))
    output = tensor(program, total, any_order(program, free), fill)()
    term = dice.one_of(*[f"{a} * {b}"] * 3, f"({a} - {b}) * ({a} - {b})", f"MIN({a}, {b})")
    inner = dice.weighted({upto("k", "p"): 8, upto("k", "MIN(i + 1, p)"): 1})
    form = "scalar" if reorder else dice.weighted({"scalar": 4, "memory": 2, "outside": 1})
    if form == "outside" and free == "ij":
        program.loops = [PARALLEL, *headers("ikj"), f"{output} += {term};", "}", "}", "}"]
        return
    if form == "scalar":
        result = finish(program, total, Value("sum", total), Value(output, total))
        body = [f"{total} sum = 0;", *[PARALLEL] * reorder, inner, f"sum += {term};", "}",
                f"{output} = {result};"]
    else:
        body = [*[f"{output} = 0;"] * dice.chance(0.5), inner, f"{output} += {term};", "}"]
    program.loops = parallel_nest(program, headers(any_order(program, free)), body)


def stencil(program: Program) -> None:
    dice = program.dice
    axes = dice.one_of("i", "ij", "ij", "ij", "ijk")
    plane = (70, 45) if dice.chance(0.2) else (12, 75)
    program.choose_sizes(*{"i": (300,), "ij": plane, "ijk": (5, 6, 40)}[axes])
    element = dice.one_of(*program.reals, *program.reals, U8, I16, U32)
    total = element if element.real else U32
    source, target = tensor(program, element, axes), tensor(program, element, axes)
    radius = dice.randint(1, 2)
    edges = dice.one_of("bounds", "branch", "clamp", "mirror", "wrap", "zero")

    def tap(offsets: dict[str, str]) -> str:
        moved = {axis: f"({axis} + {offset})" for axis, offset in offsets.items()}
        if edges == "clamp":
            moved = {x: f"MIN(MAX({to}, 0), {SIZES[x]} - 1)" for x, to in moved.items()}
        elif edges == "wrap":
            moved = {x: f"({to} + 2 * {SIZES[x]}) % {SIZES[x]}" for x, to in moved.items()}
        elif edges == "mirror":
            moved = {x: f"MIN(abs({to}), {SIZES[x]} - 1)" for x, to in moved.items()}
        elif edges == "zero":
            inside = " && ".join(f"{to} >= 0 && {to} < {SIZES[x]}" for x, to in moved.items())
            return f"({inside} ? {source(**moved)} : 0)"
        return source(**moved)

    body = [f"{total} sum = {source()};"]
    reach = dice.one_of(str(radius), program.scalar(I32, str(radius)))
    if dice.chance(0.3):
        window = {x: f"{x}{x}" for x in axes[-2:]}
        ends = dice.one_of(("{0} - {1}", "{0} + {1}"),
                           ("MAX({0} - {1}, 0)", "MIN({0} + {1}, {2} - 1)"))
        for x, at in window.items():
            first, last = (end.format(x, reach, SIZES[x]) for end in ends)
            body.append(f"for (int {at} = {first}; {at} <= {last}; {at}++)")
        body.append(f"sum += {tap({x: f'{at} - {x}' for x, at in window.items()})};")
    elif dice.chance(0.25):
        count = dice.randint(2, 9)
        for x in axes:
            steps = ", ".join(str(dice.randint(-radius, radius)) for _ in range(count))
            program.file_scope.append(f"static const {dice.one_of(I16, I32)} d{x}[] = {{{steps}}};")
        body.append(f"for (int d = 0; d < {count}; d++) "
                    f"sum += {tap({x: f'd{x}[d]' for x in axes})};")
    elif dice.chance(0.5):
        axis, weights = dice.choice(axes), program.array(total, "5")
        body.append(f"for (int d = -{reach}; d <= {reach}; d++) "
                    f"sum += {weights[f'd + {reach}']} * {tap({axis: 'd'})};")
    else:
        for _ in range(dice.randint(2, 4)):
            moving = dice.sample(axes, dice.randint(1, len(axes)))
            body.append(f"sum += {tap({x: str(dice.randint(-radius, radius)) for x in moving})};")
    body.append(f"{target()} = sum / 3;")
    loops = headers(axes)
    if edges == "bounds":
        loops = [f"for (int {x} = {radius}; {x} < {SIZES[x]} - {radius}; {x}++) {{" for x in axes]
    elif edges == "branch":
        border = " || ".join(f"{x} < {radius} || {x} >= {SIZES[x]} - {radius}" for x in axes)
        copy = [f"{target()} = {source()};"] * dice.chance(0.6)
        body = [f"if ({border}) {{", *copy, "} else {", *body, "}"]
    program.loops = parallel_nest(program, loops, body)


def transpose(program: Program) -> None:
    axes = program.dice.one_of("ij", "ij", "ijk")
    program.choose_sizes(*((45, 45) if axes == "ij" else (5, 18, 20)))
    element = program.scalar_type()
    source = tensor(program, element, any_order(program, axes))()
    target = tensor(program, element, any_order(program, axes))()
    value = finish(program, element, Value(source, element), Value(target, element))
    program.loops = parallel_nest(program, headers(axes), [f"{target} = {value};"])


def escape(program: Program) -> None:
    """Iterations whose inner loops take very different numbers of steps."""
    dice = program.dice
    program.choose_sizes(6, 50)
    real, steps = program.real_type(), tensor(program, dice.one_of(U8, I32), "ij")()
    start, step, going = dice.one_of(
        (f"{real} c = j * ({real})2.5 / m - 2, d = i / ({real})n, x = 0, y = 0;",
         f"{real} t = x * x - y * y + c; y = 2 * x * y + d; x = t;", "x * x + y * y < 4"),
        (f"u32 x = {tensor(program, U16, 'ij')()} % 97;",
         "x = x % 2 ? 3 * x + 1 : x / 2;", "x > 1"),
    )
    loop = dice.one_of([f"while (count < 25 && {going}) {{", step, "count++;", "}"],
                       ["for (; count < 25; count++) {", f"if (!({going})) break;", step, "}"])
    last = [f"{tensor(program, real, 'ij')()} = x;"] * dice.chance(0.5)
    program.loops = parallel_nest(program, headers("ij"),
                                  [start, "int count = 0;", *loop, f"{steps} = count;", *last])


def pixels(program: Program) -> None:
    """Interleaved channels of narrow integers, of which some are left unwritten."""
    dice = program.dice
    program.choose_sizes(300)
    element = dice.one_of(U8, U8, I16, U16)
    channels_in, channels_out = dice.choices([1, 2, 3, 4], k=2)
    source = program.array(element, f"n * {channels_in}")
    target = program.array(element, f"n * {channels_out}")
    body = []
    for channel in sorted(dice.sample(range(channels_out), dice.randint(1, channels_out))):
        mix = " + ".join(f"{dice.randint(-90, 200)} * {source[f'i * {channels_in} + {c}']}"
                         for c in range(channels_in))
        value = dice.name("level")
        body += [f"int {value} = ({mix}) >> {dice.randint(0, 8)};",
                 f"{target[f'i * {channels_out} + {channel}']} = "
                 f"{dice.one_of(value, f'MIN(MAX({value}, 0), 255)')};"]
    program.loops = parallel_nest(program, headers("i"), body)


def byte_maps(program: Program) -> None:
    """Arithmetic on neighbouring bytes, which may depend on their place."""
    dice = program.dice
    program.choose_sizes(900)
    terms = [program.array(dice.one_of(U8, U8, I8), "n + 3")[f"i + {dice.randint(0, 3)}"]
             for _ in range(dice.randint(1, 3))]
    target = program.array(dice.one_of(U8, I8), "n")["i"]
    terms += [target] * dice.chance(0.4) + ["(i & 7)"] * dice.chance(0.15)
    values = [Value(f"(i32){term}", I32) for term in terms]
    mix = " + ".join(f"{dice.randint(-90, 200)} * {value.text}" for value in values)
    program.loops = parallel_nest(program, headers("i"), [
        f"int level = ({mix}) >> {dice.randint(0, 8)};",
        f"{target} = {finish(program, I32, Value('level', I32), *values)};"])


def row_passes(program: Program) -> None:
    """Several passes over each row or column, the later using the results of the earlier."""
    dice = program.dice
    program.choose_sizes(*dice.one_of((40, 20), (6, 150)))
    real, axes = program.real_type(), any_order(program, "ij")
    x, y = tensor(program, real, axes, SMALL)(), tensor(program, real, axes)()

    def each(line: str, independent: bool = True) -> list[str]:
        return [*[PARALLEL] * (independent and dice.chance(0.4)), upto("j", "m"), line, "}"]

    program.loops = parallel_nest(program, headers("i"), [
        f"{real} top = -9, sum = 1;",
        *each(dice.one_of(f"top = {real.libm('fmax')}(top, {x});", f"if ({x} > top) top = {x};")),
        *dice.one_of(each(f"sum += top - {x};"), each(f"{y} = sum += top - {x};", False)),
        *each(f"{y} = {dice.one_of(x, y)} / sum;"),
    ])


def row_updates(program: Program) -> None:
    """Each row is updated in place, from row 0 or from itself at a distance that may be short."""
    dice = program.dice
    program.choose_sizes(8, 70)
    element = dice.one_of(*program.reals, U32, U8)
    rows = program.array(element, "(n + 1) * 3 * m")
    shift = program.scalar(I32, dice.one_of("random_below(m + 1)", "-random_below(m + 1)", "m",
                                            "-m", "m - 1", "1 - m", "0"))
    own = "(3 * i + 1) * m + j"
    near = dice.one_of("j", f"{own} + {shift}", f"{own} + {shift}", f"{own} + 1", f"{own} - 1")
    header = dice.one_of("int j = 0; j < m; j++", "int j = m - 1; j >= 0; j--",
                         "int j = i % 2; j < m; j += 2", "int j = i; j < m; j++")
    scope = Scope(program, [Value(rows[own], element), Value(rows[near], element)])
    program.loops = parallel_nest(program, ["for (int i = 1; i <= n; i++) {"], [
        f"for ({header}) {rows[own]} = {rows[near]} + ({scope.expression(element)}) / 2;"])
