"""Loops that give one result under every schedule and team."""

from collections.abc import Callable

from ..datatypes import I32, I64, U16, U32, U64, Scalar
from ..expressions import Scope, Value, values_in
from ..program import PRIME, SMALL, Array, Program
from ..spaces import upto
from .loop import Loop
from .sharing import any_schedule, number

Effect = Callable[[], None]


class IndependentLoop:
    """Each method that returns nothing adds one effect to the body. `inputs` may be read."""

    def __init__(self, program: Program, inputs: list[Array]) -> None:
        self.program, self.dice, self.inputs = program, program.dice, inputs
        self.has_last_value = False
        self.is_collapsed = self.dice.chance(0.25)
        if self.is_collapsed:
            self.own, self.extent = self.dice.one_of("(i * p + j)", "(j * m + i)"), "m * p"
            headers = [upto("i", "m"), upto("j", "p")]
        else:
            self.own, self.extent = "i", "n"
            headers = [self.dice.weighted({
                upto("i", "n"): 6, "for (long i = 0; i != n; i++) {": 1,
                "for (u32 i = 0; i < (u32)n; ++i) {": 1, "for (u64 i = 0; i < (u64)n; i++) {": 1,
                "for (int i = n - 1; i >= 0; i--) {": 1, "for (int i = 1; i <= n - 1; i += 3) {": 1,
            })]
        self.loop = Loop(headers)

    def value(self, scalar: Scalar, *others: Value) -> str:
        source = self.dice.choice(self.inputs)
        index = f"{self.own} % n" if self.is_collapsed else self.dice.one_of("i", "i", "n - 1 - i")
        values = [Value(f"(i32){self.own}", I32), *values_in(source[index], source.element)]
        return Scope(self.program, [*values, *others]).expression(scalar, 1)

    def small(self) -> str:
        """Sums of these are exact in any order."""
        return self.program.array(I32, self.extent, SMALL)[self.own]

    def element(self) -> Scalar:
        return self.dice.one_of(U16, U32, U32, U64, *self.program.reals)

    def output(self, element: Scalar) -> str:
        array = self.program.array(element, self.extent)
        if not self.is_collapsed:
            self.loop.results.append(array)
        return array[self.own]

    def affine(self) -> None:
        element = self.element()
        target = self.output(element)
        guard = f"if ({self.small()} > 0) " if self.dice.chance(0.35) else ""
        self.loop.body.append(f"{guard}{target} = {self.value(element, Value(target, element))};")

    def strided(self) -> None:
        stride = self.dice.one_of(2, 3)
        array = self.program.array(U32, f"{stride} * {self.extent}")
        first = f"{self.own} * {number(self.program, stride)}"
        self.loop.body.append(f"{array[first]} = {array[f'{first} + 1']} + {self.value(U32)};")

    def scatter(self) -> None:
        places = self.program.array(I32, self.extent, f"e * {PRIME} % ({self.extent})")
        target = self.program.array(U32, self.extent)[places[self.own]]
        guard = self.dice.one_of("", "", f"if ({self.own} % 5) ")
        self.loop.body.append(f"{guard}{target} {self.dice.one_of('=', '+=')} {self.value(U32)};")

    def sparse_row(self) -> None:
        starts = self.program.array(I32, f"{self.extent} + 1", "e * 4 + random_below(5)")
        entry = self.program.array(U32, f"{self.extent} * 4 + 5")["k"]
        self.loop.body.append(
            f"for (int k = {starts[self.own]}; k < {starts[f'{self.own} + 1']}; k++) "
            f"{entry} = {entry} * 3 + {self.value(U32)};")

    def private_array(self) -> None:
        name, length = self.dice.name("w"), self.dice.one_of(3, 8, 20)
        if self.dice.chance(0.75):
            self.program.before.append(f"u32 {name}[{length}];")
            self.loop.clauses.append(f"private({name})")
        else:
            self.loop.body.append(f"u32 {name}[{length}];")
        self.loop.body.append(
            f"for (int k = 0; k < {length}; k++) {name}[k] = k + {self.value(U32)}; "
            f"{self.output(U32)} = {name}[{self.own} % {length}] - {name}[0];")

    def private_scalar(self) -> None:
        name, element = self.dice.name("t"), self.element()
        self.program.before.append(f"{element} {name};")
        self.loop.clauses.append(f"private({name})")
        self.loop.body.append(f"{name} = {self.value(element)}; "
                              f"{self.output(element)} = {name} + {name};")

    def firstprivate(self) -> None:
        name = self.dice.name("t")
        self.program.before.append(f"u32 {name} = random_below(99), {name}s[3] = {{4, {name}, 6}};")
        item, read = self.dice.one_of((name, name), (f"{name}s", f"{name}s[{self.own} % 3]"))
        self.loop.clauses.append(f"firstprivate({item})")
        self.loop.body.append(f"{self.output(U32)} = {read} + {self.value(U32)};")

    def lastprivate(self) -> None:
        element = self.element()
        name = self.program.variable(element, "1")
        self.has_last_value = True
        self.loop.clauses.append(f"lastprivate({name})")
        # The loop is never empty, which would leave the value unspecified.
        self.loop.headers = [x.replace("i = 1;", "i = 0;") for x in self.loop.headers]
        self.loop.body.append(f"{name} = {self.value(element)}; {self.output(element)} = {name};")

    def linear(self) -> None:
        name, step = self.program.variable(I32, "2"), number(self.program, self.dice.randint(1, 3))
        self.has_last_value = True
        self.loop.clauses.append(f"linear({name}: {step})")
        target = self.program.array(U32, "3 * n + 2")[name]
        self.loop.body.append(f"{target} = {self.value(U32)}; {name} += {step};")

    def accumulation(self, target: str, element: Scalar) -> str:
        """Adds an update of `target` to the body, and returns its operator."""
        term = f"({element}){self.small()}"
        updates = {"+": f"+= {term}", "min": f"= MIN({target}, {term})",
                   "max": f"= MAX({target}, {term})", "*": f"*= {term} > 0 ? 1 : -1"}
        if not element.real:
            updates |= {"^": f"^= {term}", "|": f"|= {term} & 6", "&": f"&= {term} | 9",
                        "&&": f"= {target} && {term} < 5", "||": f"= {target} || {term} == 4"}
        operator = self.dice.choice(["+", "+", "+", *updates])
        self.loop.body.append(f"{target} {updates[operator]};")
        return operator

    def scalar_reduction(self) -> None:
        element = self.dice.one_of(I32, U32, I64, *self.program.reals)
        name = self.program.variable(element, "1")
        self.loop.clauses.append(f"reduction({self.accumulation(name, element)}: {name})")

    def array_reduction(self) -> None:
        program, dice = self.program, self.dice
        element, length = dice.one_of(I32, U32, I64, *program.reals), dice.one_of(3, 8, 30)
        start = 0
        if dice.chance(0.4):
            name = item = dice.name("h")
            program.before.append(f"{element} {name}[{length}] = {{1}};")
            program.after.append(f'EACH({length}) add_real({name}[e]); report("{name}");')
        else:
            start = dice.one_of(0, 0, 2)
            name = program.array(element, str(length + 3), "random_below(2)", plain=True).name
            item = f"{name}[{start}:{number(program, length)}]"
        key = program.array(I32, self.extent, f"{start} + random_below({length})")[self.own]
        target = f"{name}[{dice.one_of(key, f'{start} + {self.own} % {length}')}]"
        self.loop.clauses.append(f"reduction({self.accumulation(target, element)}: {item})")

    def atomic(self) -> None:
        dice = self.dice
        element = dice.one_of(I32, U32, I64, *self.program.reals)
        target = self.program.array(element, "9", SMALL)[dice.one_of("0", f"{self.own} % 9")]
        term = f"({element}){self.small()}"
        forms = [("", f"{target} += {term};"), ("update", f"{target} = {target} - {term};"),
                 ("", f"{target}++;"), ("write", f"{target} = 5;")]
        if not element.real:
            forms += [("", f"{target} ^= {term};"),
                      ("compare", f"if ({target} < {term}) {{ {target} = {term}; }}")]
        kind, statement = dice.choice(forms)
        self.loop.body += [f"#pragma omp atomic {kind}".strip(), statement]

    def inner_simd(self) -> None:
        """`simd` keeps lexically forward dependences, and all that are as long as `safelen`."""
        program, dice = self.program, self.dice
        element, reach = dice.one_of(U32, *program.reals), dice.one_of(1, 2, 3, 4, 8)
        a, b = (program.array(element, f"{self.extent} * (p + 8)", SMALL) for _ in range(2))
        here = f"{self.own} * (p + 8) + k"
        ahead = f"{here} + {number(program, reach)}"
        total = dice.name("t")
        clause, body = dice.one_of(
            (dice.one_of("", "simdlen(4)"), f"{a[here]} += {b[ahead]};"),
            ("", f"{a[here]} += {a[ahead]};"),
            ("", f"{a[ahead]} = k; {b[here]} += {a[here]};"),
            (f"safelen({reach})", f"{a[ahead]} += {a[here]};"),
            (f"reduction(+: {total})", f"{total} += {a[here]};"))
        lines = [f"#pragma omp simd {clause}".strip(), upto("k", "p"), body, "}"]
        if total in clause:
            lines = [f"{element} {total} = 0;", *lines, f"{self.output(element)} = {total};"]
        self.loop.body += lines

    def build(self, linear: bool = True) -> Loop:
        """A `linear` clause cannot be on `distribute`, and its loop can run only once."""
        dice = self.dice
        self.loop.simd = dice.chance(0.15)
        effects: dict[Effect, float] = {
            self.affine: 5, self.strided: 1, self.scatter: 2, self.private_scalar: 1,
            self.firstprivate: 1.5, self.lastprivate: 2 + 5 * self.is_collapsed,
            self.scalar_reduction: 3, self.linear: 1.5 * (linear and not self.is_collapsed),
        }
        if not self.loop.simd:
            effects |= {self.sparse_row: 2, self.private_array: 2, self.array_reduction: 2.5,
                        self.atomic: 2, self.inner_simd: 3}
        for _ in range(dice.randint(1, 2)):
            dice.weighted(effects)()
        self.loop.schedule = any_schedule(self.program, self.has_last_value)
        return self.loop
