"""Expressions that have no side effects and are defined for all values of their operands."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from .datatypes import I8, I16, I32, U8, U16, U32, Scalar, Type
from .program import Program


@dataclass(frozen=True)
class Value:
    """A value in scope. In its text, "@" stands for any expression of type u32."""

    text: str
    type: Scalar


@dataclass(frozen=True)
class Helper:
    name: str
    result: Scalar
    parameters: list[Scalar]


def values_in(text: str, element: Type) -> list[Value]:
    return [Value(text + suffix, scalar) for suffix, scalar in element.members()]


def convert(text: str, source: Scalar, target: Scalar) -> str:
    if source == target and text.isidentifier():
        return text
    if source.real and not target.real:
        text = f"{source.libm('whole')}({text})"
    return f"({target}){text}"


@dataclass
class Scope:
    """What can be read and assigned at some point, and how to make expressions of it."""

    program: Program
    readable: list[Value] = field(default_factory=list)
    assignable: list[Value] = field(default_factory=list)
    helpers: list[Helper] = field(default_factory=list)
    uniform_count: str = "3"  # A small number that is the same in every iteration.

    def __post_init__(self) -> None:
        self.dice = self.program.dice

    def nested(self, *values: Value) -> "Scope":
        return replace(self, readable=[*self.readable, *values], assignable=[*self.assignable])

    def declare(self, values: list[Value]) -> None:
        self.readable += values
        self.assignable += values

    def spell(self, value: Value) -> str:
        """The value's text, with an index chosen if it needs one."""
        if "@" not in value.text:
            return value.text
        index = self.dice.choice([value for value in self.readable if "@" not in value.text])
        return value.text.replace("@", convert(index.text, index.type, U32))

    def constant(self, scalar: Scalar) -> str:
        if scalar.real:
            return f"({scalar}){self.dice.one_of(0.0, 1.0, -1.0, 0.5, 0.1, 3.0, -7.3, 1e3)}"
        bit = 1 << self.dice.randrange(min(scalar.bits, 64))
        value = self.dice.one_of(self.dice.randint(0, 9), bit, bit - 1, self.dice.randrange(bit))
        return f"({scalar}){self.dice.one_of('', '', '-')}{value}ul"

    def leaf(self, scalar: Scalar) -> str:
        if self.dice.chance(0.15):
            return self.constant(scalar)
        # Favouring recent values makes chains of dependences, which leaves little code dead.
        alike = [value for value in self.readable if value.type.real == scalar.real]
        values = alike if alike and self.dice.chance(0.8) else self.readable
        value = self.dice.choices(values, range(1, len(values) + 1))[0]
        return convert(self.spell(value), value.type, scalar)

    def condition(self, depth: int = 1) -> str:
        scalar = self.program.scalar_type()
        if depth > 0 and self.dice.chance(0.25):
            operator = self.dice.one_of("&&", "||", "&", "!=")
            return f"({self.condition(depth - 1)} {operator} {self.condition(depth - 1)})"
        if self.dice.chance(0.35):
            return f"({self.expression(U32, depth)} % {self.dice.randint(2, 5)} == 1)"
        if scalar.real and self.dice.chance(0.1):
            test = self.dice.one_of("isnan", "isinf", "isfinite", "isnormal")
            return f"(!{test}({self.expression(scalar, depth)}))"
        operator = self.dice.one_of("<", "<=", ">", ">=", "<", ">", "==", "!=")
        return f"({self.expression(scalar, depth)} {operator} {self.leaf(scalar)})"

    def expression(self, scalar: Scalar, depth: int = 2) -> str:
        """A unary expression of exactly the type `scalar`."""
        if depth <= 0 or self.dice.chance(0.12):
            return self.leaf(scalar)
        forms: dict[Callable[[Scalar, int], str], float] = {
            self.selection: 2, self.conversion: 2, self.call: 3 * bool(self.helpers)
        }
        if scalar.real:
            forms |= {self.real_arithmetic: 12, self.exact_libm: 4, self.complex_part: 0.4}
        else:
            forms |= {self.wrapping_arithmetic: 10, self.division: 2, self.shift: 2}
            forms |= {self.narrow_arithmetic: 2, self.idiom: 3}
        return f"({scalar})({self.dice.weighted(forms)(scalar, depth - 1)})"

    def selection(self, scalar: Scalar, depth: int) -> str:
        then, otherwise = self.expression(scalar, depth), self.expression(scalar, depth)
        return f"{self.condition(depth)} ? {then} : {otherwise}"

    def conversion(self, scalar: Scalar, depth: int) -> str:
        source = self.program.scalar_type()
        return convert(self.expression(source, depth), source, scalar)

    def call(self, scalar: Scalar, depth: int) -> str:
        helper = self.dice.choice(self.helpers)
        arguments = ", ".join(self.expression(each, depth) for each in helper.parameters)
        return convert(f"{helper.name}({arguments})", helper.result, scalar)

    def real_arithmetic(self, scalar: Scalar, depth: int) -> str:
        operator = self.dice.choice("++--**/")
        return f"{self.expression(scalar, depth)} {operator} {self.expression(scalar, depth)}"

    def exact_libm(self, scalar: Scalar, depth: int) -> str:
        x, y, z = self.expression(scalar, depth), self.leaf(scalar), self.leaf(scalar)
        rounding = self.dice.one_of("floor", "ceil", "trunc", "rint", "round", "nearbyint")
        name = scalar.libm
        return self.dice.one_of(
            f"{name(rounding)}({x})",
            f"{name('sqrt')}({name('fabs')}({x}))",
            # Which of two zeros these return is unspecified, and so is the sign of NaN.
            f"{name(self.dice.one_of('fmin', 'fmax'))}({x}, {y}) + 0",
            f"{name('copysign')}({x}, {self.leaf(I8)})",
            f"{name('fma')}({x}, {y}, {z})",
            f"{name('ldexp')}({x}, {self.leaf(I8)} % 5)",
            f"{name(self.dice.one_of('fmod', 'remainder'))}({self.leaf(I16)}, 7.25f)",
            f"-{x}",
        )

    def complex_part(self, scalar: Scalar, depth: int) -> str:
        def number() -> str:
            re, im = self.expression(I8, depth), self.leaf(U8)
            return f"__builtin_complex(({scalar}){re}, ({scalar})({im} + 1))"

        part = self.dice.one_of("__real__", "__imag__")
        return f"{part}({number()} {self.dice.choice('**/')} {number()}) + 0"

    def wrapping_arithmetic(self, scalar: Scalar, depth: int) -> str:
        a, b = self.expression(scalar, depth), self.expression(scalar, depth)
        return f"({scalar.wrapping}){a} {self.dice.choice('++--**&|^')} ({scalar.wrapping}){b}"

    def narrow_arithmetic(self, _: Scalar, depth: int) -> str:
        """Signed arithmetic that cannot overflow, and that the optimiser knows cannot."""
        a = self.expression(self.dice.one_of(I16, U16, U8), depth)
        return f"{a} {self.dice.choice('+-*')} {self.expression(self.dice.one_of(I8, I16), depth)}"

    def division(self, scalar: Scalar, depth: int) -> str:
        a, b = self.expression(scalar, depth), self.leaf(scalar)
        operator = self.dice.choice("/%")
        if self.dice.chance(0.5):
            return f"{a} {operator} {self.dice.one_of(2, 3, 7, 10, 16, 255, 1000003)}"
        return f"{b} == 0 || {b} == ({scalar})-1 ? 1 : {a} {operator} {b}"

    def shift(self, scalar: Scalar, depth: int) -> str:
        a, mask = self.expression(scalar, depth), scalar.bits - 1
        count = self.dice.one_of(str(self.dice.randint(1, mask)), f"({self.leaf(U32)} & {mask})")
        return self.dice.one_of(f"{a} >> {count}", f"({scalar.wrapping}){a} << {count}")

    def idiom(self, scalar: Scalar, depth: int) -> str:
        """Code that becomes an intrinsic, or an integer of unusual width."""
        x, a, b = self.expression(scalar, depth), self.leaf(scalar), self.leaf(scalar)
        unsigned, mask, count = f"u{scalar.bits}", scalar.bits - 1, self.leaf(U32)
        wide, overflow = scalar.wrapping, self.dice.one_of("add", "sub", "mul")
        reversal = self.dice.one_of("bswap", "bitreverse") + self.dice.one_of("16", "32", "64")
        odd = self.dice.one_of("signed", "unsigned") + f" _BitInt({self.dice.randint(2, 63)})"
        return self.dice.one_of(
            f"MIN({a}, {b})",
            f"MAX({a}, {b})",
            f"{a} < 0 ? -({wide}){a} : ({wide}){a}",
            f"({a} > {b}) - ({a} < {b})",
            f"({unsigned}){a} > ({unsigned}){b} ? ({wide}){a} - ({wide}){b} : 0",
            f"({wide})({unsigned}){a} << ({count} & {mask}) | "
            f"({unsigned}){a} >> (-{count} & {mask})",
            f"__builtin_elementwise_{self.dice.one_of('add', 'sub')}_sat({x}, {b})",
            f"__builtin_popcountg(({unsigned}){x})",
            f"__builtin_{self.dice.one_of('clzg', 'ctzg')}(({unsigned}){x}, {scalar.bits})",
            f"__builtin_{reversal}({x})",
            f"({{ {scalar} low; __builtin_{overflow}_overflow({x}, {b}, &low) ? 1 : low; }})",
            f"(u128)(u64){x} * (u64){b} >> 64",
            f"abs({self.leaf(I16)} - {self.leaf(I32)} / 4)",
            f"({odd}){x}",
            f"~{x}",
            f"(bool){x}",
            self.condition(depth),
        )
