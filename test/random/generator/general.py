"""One loop of any shape, with any inputs, statements and effects."""

from .datatypes import I32, I64, U16, U32, U64
from .effects import EFFECTS
from .expressions import Scope, Value, convert, values_in
from .program import Program
from .spaces import Space, random_space
from .statements import add_helper, local, statement


def constant_table(scope: Scope) -> list[Value]:
    scalar, name = scope.program.scalar_type(), scope.dice.name("table")
    items = ", ".join(scope.constant(scalar) for _ in range(8))
    scope.program.file_scope.append(f"static const {scalar} {name}[8] = {{{items}}};")
    return [Value(f"{name}[@ & 7]", scalar)]


def input_array(scope: Scope, space: Space) -> list[Value]:
    program, dice, at, extent = scope.program, scope.dice, space.index, f"({space.extent})"
    element = program.element_type()
    length, index = dice.weighted({
        (extent, at): 12,
        (extent, f"{extent} - 1 - {at}"): 1,
        (f"{extent} + 2", f"{at} + 2"): 1,
        (f"{extent} * 3", f"{at} * 3 + 1"): 1.5,
        (extent, f"{at} / 2"): 0.7,
        (extent, f"({at} + 5) % {extent}"): 0.7,
        (extent, "0"): 0.5,
        ("n", "@ % (u32)n"): 1,
        ("64", "@ & 63"): 1,
        ("256", "(u8)@"): 1,
        (extent, "gather"): 1.5,
        (extent, "guarded"): 1.5,
    })
    array = program.array(element, length)
    if dice.chance(0.08):
        space.clauses.append(f"in({array.section})")
    if index == "gather":
        index = program.array(dice.one_of(I32, U16, I64), extent, f"random_below({extent})")[at]
    if index == "guarded":
        guard, index = dice.one_of((f"{at} > 0", f"{at} - 1"),
                                   (f"{at} + 2 < {extent}", f"{at} + 2"))
        return [Value(f"({guard} ? {value.text} : 1)", value.type)
                for value in values_in(array[index], element)]
    return values_in(array[index], element)


def checksum(scope: Scope, space: Space) -> list[str]:
    """Stores something of every variable, so that no statement is dead."""
    terms = [convert(scope.spell(value), value.type, U64) for value in scope.assignable[-8:]]
    total = " + ".join(f"{term} * {2 * k + 1}" for k, term in enumerate(terms))
    output = scope.program.array(scope.dice.one_of(U32, U64), space.extent)
    return [f"{output[space.index]} = {total};"]


def general_loop(program: Program) -> None:
    dice, space = program.dice, random_space(program)
    scope = Scope(program, [*space.values], uniform_count="MIN(n, 5)")
    for _ in range(dice.one_of(0, 0, 1, 2)):
        add_helper(scope)
    for _ in range(dice.randint(0, 2)):
        scalar = program.scalar_type()
        scope.readable.append(Value(program.scalar(scalar), scalar))
    if dice.chance(0.2):
        scope.readable += constant_table(scope)
    for _ in range(dice.randint(1, 3)):
        scope.readable += input_array(scope, space)

    body = [f"if {scope.condition()} continue;"] if dice.chance(0.07) else []
    for _ in range(dice.randint(1, 2)):
        body += local(scope, program.scalar_type())[1]
    statements = dice.randint(0, 3)
    for _ in range(statements):
        body += statement(scope, 2)
    for _ in range(dice.randint(1, 3)):
        body += dice.weighted(EFFECTS)(scope, space)
    if statements:
        body += checksum(scope, space)

    hints = ["if(n > 0)", "name(chosen)", f"group({dice.one_of(1, 7, 64, 5000)})"]
    space.clauses += [hint for hint in hints if dice.chance(0.05)]
    program.loops = space.around(body)
