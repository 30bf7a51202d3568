"""The ways in which an iteration's work outlives it. Each returns statements for the body."""

from collections.abc import Callable

from .datatypes import I8, I16, I32, I64, U8, U16, U32, U64, Scalar
from .expressions import Scope, values_in
from .program import SMALL
from .spaces import Space
from .statements import Lines, local

ATOMIC = "#pragma kfe atomic"


def sometimes(scope: Scope, lines: Lines) -> Lines:
    return [f"if {scope.condition()} {{", *lines, "}"] if scope.dice.chance(0.3) else lines


def store(scope: Scope, space: Space) -> Lines:
    dice, element = scope.dice, scope.program.scalar_type()
    stride = dice.one_of(1, 1, 1, 1, 2, 3)
    output = scope.program.array(element, f"({space.extent}) * {stride}")
    place = output[dice.one_of(
        *[space.index if stride == 1 else f"{space.index} * {stride} + 1"] * 4,
        f"({space.extent}) * {stride} - 1 - {space.index}",
    )]
    if dice.chance(0.1):
        space.clauses.append(f"inout({output.section})")
    value = scope.nested(*values_in(place, element)).expression(element)
    return sometimes(scope, [f"{place} = {value};"])


def store_record(scope: Scope, space: Space) -> Lines:
    record = scope.program.record_type()
    place = scope.program.array(record, space.extent)[space.index]
    if scope.dice.chance(0.5):
        member = scope.dice.choice(values_in(place, record))
        return [f"{member.text} = {scope.expression(member.type)};"]
    name, lines = local(scope, record)
    return [*lines, scope.dice.one_of(f"{place} = {name};",
                                      f"memcpy(&{place}, &{name}, sizeof {name});")]


def store_through_helper(scope: Scope, space: Space) -> Lines:
    """One function sees pointers to both private and global memory."""
    element, function = scope.program.scalar_type(), scope.dice.name("exchange")
    place = scope.program.array(element, space.extent)[space.index]
    scope.program.file_scope.append(
        f"static void {function}({element} *a, {element} *b) "
        f"{{ {element} old = *a; *a = *b; *b = old; }}"
    )
    (first, lines), (second, more) = local(scope, element), local(scope, element)
    return [*lines, *more, f"{function}(&{first}, &{place});",
            f"{function}({scope.condition()} ? &{place} : &{second}, &{first});"]


def store_inexact(scope: Scope, space: Space) -> Lines:
    real = scope.program.real_type()
    output = scope.program.array(real, space.extent, "1", plain=True)
    function = scope.dice.one_of("sin", "cos", "tan", "exp", "exp2", "expm1", "log1p", "asin",
                                 "acos", "atan", "sinh", "tanh", "erf", "erfc", "cbrt", "log")
    call = f"{real.libm(function)}(({scope.expression(U8)} + 1) / ({real})300)"
    scope.program.after += [
        f"{{ double sum = 0; EACH({space.extent}) sum += (e + 1) * fabs({output['e']});",
        f'printf("~{function} %.9e\\n", sum); EACH({space.extent}) {output["e"]} = 0; }}',
    ]
    return [f"{output[space.index]} = {call};"]


def store_same_value(scope: Scope, _: Space) -> Lines:
    marks = scope.program.array(scope.program.integer_type(), "37")
    return sometimes(scope, [f"{marks[f'{scope.expression(U32)} % 37']} = 5;"])


def update(scope: Scope, target: str, scalar: Scalar, operator: str) -> str:
    """A statement whose result is the same in whatever order the iterations run it."""
    dice = scope.dice
    exact = f"({scalar}){scope.expression(I16)}" if scalar.real else scope.expression(scalar)
    if operator in ("min", "max"):
        beats = "<" if operator == "min" else ">"
        forms = [f"if ({exact} {beats} {target}) {target} = {exact};"]
        if scalar.real:
            forms.append(f"{target} = {scalar.libm('f' + operator)}({target}, {exact});")
        return dice.choice(forms)
    if operator in ("&&", "||"):
        rare = f"({scope.expression(U32)} % 61 {'!=' if operator == '&&' else '=='} 17)"
        return f"{target} = {target} {operator} {rare};"
    can_overflow = scalar.real or scalar.signed or scalar.bits < 32
    if operator == "*":
        exact = f"({scope.condition()} ? -1 : 1)" if can_overflow else f"({exact} | 1)"
    elif operator == "+":
        if dice.chance(0.15):
            return dice.one_of(f"{target}++;", f"--{target};")
        operator = dice.choice("+++-")
        exact = scope.expression(I8) if can_overflow else exact
    elif operator in "&|":
        bit = f"(({scalar.wrapping})({scope.expression(U32)} % 29 == 3) << {scope.leaf(U8)} % 31)"
        exact = f"({scalar}){'~' * (operator == '&')}{bit}"
    return dice.one_of(f"{target} {operator}= {exact};", f"{target} = {target} {operator} {exact};")


def operator_for(scope: Scope, scalar: Scalar, logical: bool) -> str:
    bitwise = [] if scalar.real else ["&", "|", "^"] + ["&&", "||"] * logical
    return scope.dice.choice(["+", "+", "+", "*", "min", "max", *bitwise])


def reduction(scope: Scope, space: Space) -> Lines:
    scalar = scope.program.scalar_type()
    operator = operator_for(scope, scalar, logical=True)
    initial = {"&&": "1", "||": "0", "&": "-1", "min": "100"}.get(operator, "3")
    target = scope.program.variable(scalar, initial)
    if scope.dice.chance(0.5):
        space.clauses.append(f"reduction({operator}: {target})")
    return sometimes(scope, [update(scope, target, scalar, operator)])


def section_reduction(scope: Scope, space: Space) -> Lines:
    scalar = scope.dice.one_of(U8, I16, I32, I32, U32, I64, U64, *scope.program.reals)
    operator = operator_for(scope, scalar, logical=False)
    count, start = scope.dice.one_of("4", "33", "(n / 3 + 1)"), scope.dice.one_of(0, 0, 2)
    bins = scope.program.array(scalar, f"{count} + 3", "1 + random_below(5)")
    space.clauses.append(f"reduction({operator}: {bins[f'{start}:{count}']})")
    slot = scope.dice.name("slot")
    return [f"u32 {slot} = {start} + {scope.expression(U32)} % {count};",
            update(scope, bins[slot], scalar, operator)]


def position_of_extreme(scope: Scope, space: Space) -> Lines:
    """Narrow keys make ties, which the first position must win."""
    scalar = scope.dice.one_of(I32, I64, U16, *scope.program.reals)
    beats = scope.dice.choice("<>")
    best = scope.program.variable(scalar, "200" if beats == "<" else "0")
    where = scope.program.variable(scope.dice.one_of(I32, I64), "-1")
    key = scope.dice.name("key")
    return [f"{scalar} {key} = {scope.expression(U8)};", f"if ({key} {beats} {best}) {{",
            f"{best} = {key};", f"{where} = {space.index};", "}"]


def complex_sum(scope: Scope, _: Space) -> Lines:
    real, name = scope.program.real_type(), scope.dice.name("z")
    scope.program.before.append(f"{real} _Complex {name} = 1;")
    scope.program.after.append(
        f'add_real(__real__ {name}); add_real(__imag__ {name}); report("{name}");')
    re, im = scope.expression(I8), scope.expression(I8)
    return [f"{name} += __builtin_complex(({real}){re}, ({real}){im});"]


def flag(scope: Scope, _: Space) -> Lines:
    target = scope.program.variable(scope.dice.one_of(I32, U8), "0")
    return [f"if ({scope.expression(U32)} % 53 == 9) {target} = {scope.dice.one_of(1, 7)};"]


def last_value(scope: Scope, _: Space) -> Lines:
    scalar = scope.program.scalar_type()
    target = scope.program.variable(scalar, "9")
    lines = [f"{target} = {scope.expression(scalar)};"]
    scope.readable += values_in(target, scalar)
    return lines


def private_clause(scope: Scope, space: Space) -> Lines:
    scalar, name = scope.program.scalar_type(), scope.dice.name("t")
    scope.program.before.append(f"{scalar} {name}[3];")
    space.clauses.append(f"private({name})")
    lines = [f"{name}[{k}] = {scope.expression(scalar, 1)};" for k in range(3)]
    scope.declare(values_in(f"{name}[@ % 3]", scalar))
    return lines + store(scope, space)


def atomic(scope: Scope, _: Space) -> Lines:
    dice = scope.dice
    scalar = dice.one_of(I32, I32, U32, I64, U64, *scope.program.reals)
    lines: Lines = []
    if dice.chance(0.3):
        target = scope.program.variable(scalar, "3")
    else:
        count, slot = dice.one_of("1", "16", "256", "n"), dice.name("slot")
        target = scope.program.array(scalar, count, f"({SMALL}) | 1")[slot]
        lines.append(f"u32 {slot} = {scope.expression(U32)} % {count};")
    operator = operator_for(scope, scalar, logical=False)
    statement = update(scope, target, scalar, operator)
    # `if (e < x) x = e` needs the same e twice, and no two statement expressions are the same.
    while statement.startswith("if") and "({" in statement:
        statement = update(scope, target, scalar, operator)
    return lines + sometimes(scope, [ATOMIC, statement])


def captured_atomic(scope: Scope, space: Space) -> Lines:
    """Which iteration draws which ticket is unspecified, but the set of tickets is not."""
    scalar, ticket = scope.dice.one_of(I32, U32, I64, U64), scope.dice.name("ticket")
    counter = scope.program.variable(scalar, "0")
    taken = scope.program.array(U8, f"{space.extent} + 1", "0")
    space.clauses.append(f"inout({taken.section})")
    draw = scope.dice.one_of(f"{counter}++", f"++{counter}", f"{counter} += 1")
    return sometimes(scope, [f"{scalar} {ticket};", ATOMIC, f"{ticket} = {draw};",
                             f"{taken[ticket]} = 1;"])


EFFECTS: dict[Callable[[Scope, Space], Lines], float] = {
    store: 8, store_record: 2, store_through_helper: 1, store_inexact: 1, store_same_value: 0.7,
    reduction: 7, section_reduction: 1.5, position_of_extreme: 1.5, complex_sum: 0.4, flag: 0.7,
    last_value: 1.5, private_clause: 0.7, atomic: 3, captured_atomic: 0.6,
}
