"""Statements that touch only an iteration's own variables, and that always end."""

from collections.abc import Callable

from .datatypes import I16, I32, U8, U32, Type
from .expressions import Helper, Scope, Value, values_in

Lines = list[str]


def local(scope: Scope, element: Type) -> tuple[str, Lines]:
    """Declares and initialises a variable."""
    name = scope.dice.name("v")
    values = values_in(name, element)
    if values[0].text == name:
        lines = [f"{element} {name} = {scope.expression(values[0].type)};"]
    else:
        lines = [f"{element} {name};"]
        lines += [f"{value.text} = {scope.expression(value.type, 1)};" for value in values]
    scope.declare(values)
    return name, lines


def block(scope: Scope, depth: int, exits: tuple[str, ...] = ()) -> Lines:
    """A few statements in a scope of their own. `exits` are the jumps that are allowed."""
    inner = scope.nested()
    lines = [line for _ in range(scope.dice.randint(0, 1)) for line in statement(inner, depth)]
    if exits and scope.dice.chance(0.4):
        lines.append(f"if {inner.condition()} {scope.dice.choice(exits)};")
    return lines + assignment(inner, 0)


def statement(scope: Scope, depth: int) -> Lines:
    forms: dict[Callable[[Scope, int], Lines], float] = {
        assignment: 8, declaration: 4, private_array: 1.5, record_copy: 1, union_pun: 0.5,
        pointer_choice: 0.7, assertion: 0.3,
    }
    if depth > 0:
        forms |= {branch: 5, switch: 1.5, counted_loop: 3, open_loop: 2, jumps: 1.5}
        forms |= {lambda_call: 4 * scope.program.is_cxx}
    return scope.dice.weighted(forms)(scope, depth - 1)


def assignment(scope: Scope, _: int) -> Lines:
    target = scope.dice.choice(scope.assignable)
    operator = scope.dice.one_of("=", "+=" if target.type.real or not target.type.signed else "^=")
    return [f"{scope.spell(target)} {operator} {scope.expression(target.type)};"]


def declaration(scope: Scope, _: int) -> Lines:
    return local(scope, scope.program.scalar_type())[1]


def private_array(scope: Scope, _: int) -> Lines:
    dice, element = scope.dice, scope.program.scalar_type()
    name, k, length = dice.name("t"), dice.name("k"), dice.one_of(2, 3, 4, 8, 13, 32)
    value = scope.nested(Value(k, I32)).expression(element, 1)
    lines = dice.one_of(
        [f"{element} {name}[{length}];",
         f"for (int {k} = 0; {k} < {length}; {k}++) {name}[{k}] = {value};"],
        [f"{element} {name}[{length}] = {{{scope.leaf(element)}, {scope.leaf(element)}}};"],
        [f"{element} {name}[{length}];", f"memset({name}, 0, sizeof {name});"],
    )
    item = Value(f"{name}[@ % {length}]", element)
    lines.append(f"{scope.spell(item)} = {scope.expression(element, 1)};")
    if dice.chance(0.3):
        count = dice.one_of(str(length - 1), f"{scope.leaf(U32)} % {length}")
        lines.append(f"memmove({name} + 1, {name}, {count} * sizeof({element}));")
    scope.declare([item])
    return lines


def record_copy(scope: Scope, _: int) -> Lines:
    """Passes a struct to a function and back, by value or by pointer."""
    program, record = scope.program, scope.program.record_type()
    name, lines = local(scope, record)
    function, by_value = scope.dice.name("change"), scope.dice.chance(0.5)
    inside = Scope(program, [Value("x", I32)])
    inside.declare(values_in("r" if by_value else "(*r)", record))
    body = assignment(inside, 0)
    if by_value:
        program.file_scope += [f"static {record} {function}({record} r, i32 x) {{",
                               *body, "return r;", "}"]
        return [*lines, f"{name} = {function}({name}, {scope.leaf(I32)});"]
    program.file_scope += [f"static void {function}({record} *r, i32 x) {{", *body, "}"]
    return [*lines, f"{function}(&{name}, {scope.leaf(I32)});"]


def union_pun(scope: Scope, _: int) -> Lines:
    name = scope.dice.name("w")
    lines = [
        f"union {{ float real; u32 word; i16 halves[2]; u8 bytes[4]; }} {name};",
        f"{name}.real = (float){scope.expression(I32, 1)};",
    ]
    scope.declare([Value(f"{name}.word", U32), Value(f"{name}.halves[@ & 1]", I16),
                   Value(f"{name}.bytes[@ % 4]", U8)])
    return lines


def pointer_choice(scope: Scope, _: int) -> Lines:
    element, pointer = scope.program.scalar_type(), scope.dice.name("q")
    (first, lines), (second, more) = local(scope, element), local(scope, element)
    return [*lines, *more, f"{element} *{pointer} = {scope.condition()} ? &{first} : &{second};",
            f"*{pointer} = {scope.expression(element)};"]


def assertion(scope: Scope, _: int) -> Lines:
    """It holds, since no square leaves 2 on division by 3, but the optimiser does not know."""
    x = scope.leaf(U8)
    return [f"assert({x} * {x} % 3 != 2);"]


def branch(scope: Scope, depth: int) -> Lines:
    otherwise = ["} else {", *block(scope, depth)] if scope.dice.chance(0.5) else []
    return [f"if {scope.condition()} {{", *block(scope, depth), *otherwise, "}"]


def switch(scope: Scope, depth: int) -> Lines:
    dice = scope.dice
    labels = [f"case {value}" for value in dice.sample(range(6), dice.randint(2, 4))]
    lines = [f"switch ({scope.expression(U32, 1)} % 6) {{"]
    for label in dice.shuffled(labels + ["default"] * dice.chance(0.6)):
        ending = ["break;"] * dice.chance(0.7)
        lines += [f"{label}: {{", *block(scope, depth - 1, ("break",)), *ending, "}"]
    return [*lines, "}"]


def counted_loop(scope: Scope, depth: int) -> Lines:
    dice, k = scope.dice, scope.dice.name("k")
    count = dice.one_of(str(dice.randint(1, 6)), scope.uniform_count, f"{scope.leaf(U8)} % 6")
    header = dice.one_of(f"int {k} = 0; {k} < {count}; {k}++",
                         f"int {k} = {count}; {k} > 0; {k} -= {dice.randint(1, 2)}")
    # The body may change the count, but never past its limit.
    return [f"for ({header}) {{",
            *block(scope.nested(Value(k, I32)), depth, ("break", "continue")), "}"]


def open_loop(scope: Scope, depth: int) -> Lines:
    fuel, done = scope.dice.name("fuel"), scope.dice.name("done")
    test = f"{scope.condition()} && --{fuel}"
    body = block(scope.nested(Value(fuel, I32)), depth, ("break", "continue", f"goto {done}"))
    loop = scope.dice.one_of([f"while ({test}) {{", *body, "}"],
                             ["do {", *body, f"}} while ({test});"])
    return [f"int {fuel} = {scope.dice.randint(2, 7)};", *loop, f"{done}:;"]


def jumps(scope: Scope, depth: int) -> Lines:
    """Blocks that jump to one another at random, which often makes irreducible loops."""
    dice, fuel = scope.dice, scope.dice.name("fuel")
    labels = [dice.name("label") for _ in range(dice.randint(2, 4))]
    lines = [f"int {fuel} = 6;", f"if {scope.condition()} goto {dice.choice(labels[1:])};"]
    for label in labels:
        lines += [f"{label}: {{", *block(scope, depth - 1),
                  f"if ({scope.condition(0)} && {fuel}-- > 0) goto {dice.choice(labels)};", "}"]
    return lines


def lambda_call(scope: Scope, depth: int) -> Lines:
    name, parameter = scope.dice.name("closure"), scope.dice.name("x")
    element = scope.program.scalar_type()
    body = block(scope.nested(Value(parameter, element)), depth, ("return",))
    return [f"auto {name} = [&](auto {parameter}) {{", *body, "};",
            f"{name}({scope.leaf(element)});"]


def add_helper(scope: Scope) -> None:
    """Defines a pure function that `scope` and later helpers may call."""
    program, dice = scope.program, scope.dice
    parameters = [Value(dice.name("x"), program.scalar_type()) for _ in range(dice.randint(1, 3))]
    helper = Helper(dice.name("helper"), program.scalar_type(), [x.type for x in parameters])
    inside = Scope(program, helpers=scope.helpers[:1])
    inside.declare(parameters)
    body = statement(inside, 1)
    if dice.chance(0.4):
        body.append(f"if {inside.condition()} return {inside.leaf(helper.result)};")
    linkage = dice.one_of("static ", "static inline ", "", "static __attribute__((noinline)) ")
    signature = ", ".join(f"{x.type} {x.text}" for x in parameters)
    program.file_scope += [f"{linkage}{helper.result} {helper.name}({signature}) {{",
                           *body, f"return {inside.expression(helper.result)};", "}"]
    scope.helpers.append(helper)
