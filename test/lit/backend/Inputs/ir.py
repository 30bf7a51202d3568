"""A little help in writing the IR of one test case."""

import re
from dataclasses import dataclass

SLOT = 256
GLOBAL = "ptr addrspace(1)"


@dataclass(frozen=True)
class Type:
    element: str
    lanes: int = 0

    def __str__(self):
        return f"<{self.lanes} x {self.element}>" if self.lanes else self.element

    @property
    def real(self):
        return self.element in ("float", "double")

    @property
    def bits(self):
        return {"float": 32, "double": 64}.get(self.element) or int(self.element[1:])

    def of(self, element):
        return Type(element, self.lanes)

    def constant(self, value):
        return f"splat ({self.element} {value})" if self.lanes else str(value)


class Case:
    """A function that reads up to three operands from %in and writes to %out."""

    def __init__(self, name):
        self.name = name
        self.lines = []
        self.globals = []

    def do(self, text):
        self.lines.append(text)

    def let(self, text):
        name = f"%v{len(self.lines)}"
        self.do(f"{name} = {text}")
        return name

    def call(self, result, name, *arguments):
        """The parser declares and mangles intrinsics itself."""
        return self.let(f"call {result} @llvm.{name}({', '.join(arguments)})")

    def at(self, base, offset):
        return self.let(f"getelementptr i8, {GLOBAL} {base}, i64 {offset}")

    @staticmethod
    def stored(t):
        """Odd widths have padding in memory, so they travel as whole words."""
        return t if t.real else t.of(f"i{max(8, 1 << (t.bits - 1).bit_length())}")

    def operand(self, t, number):
        wide = self.stored(t)
        value = self.let(f"load {wide}, {GLOBAL} {self.at('%in', number * SLOT)}, align 8")
        return value if wide == t else self.let(f"trunc {wide} {value} to {t}")

    def select(self, t, test, yes, no):
        return self.let(f"select {t.of('i1')} {test}, {t} {yes}, {t} {no}")

    def result(self, t, value, offset=0):
        wide = self.stored(t)
        if t.real:  # A NaN's sign and payload are anyone's choice.
            is_nan = self.let(f"fcmp uno {t} {value}, zeroinitializer")
            value = self.select(t, is_nan, t.constant("0x7FF8000000000000"), value)
        elif wide != t:
            value = self.let(f"zext {t} {value} to {wide}")
        self.do(f"store {wide} {value}, {GLOBAL} {self.at('%out', offset)}, align 8")


def module(cases):
    """The kernel `test`, which gives each row of operands to each case."""
    text = ["declare i64 @kfe.global_id(i32)"]
    main = Case("test")
    row = main.let("call i64 @kfe.global_id(i32 0)")
    source = main.at("%in", main.let(f"mul i64 {row}, {3 * SLOT}"))
    results = main.at("%out", main.let(f"mul i64 {row}, {len(cases) * SLOT}"))
    names = []
    for number, case in enumerate(cases):
        name = re.sub(r"\W+", "_", f"case{number} {case.name}")
        own = "\n".join(
            case.globals
            + [f"define void @{name}({GLOBAL} %in, {GLOBAL} %out) noinline {{"]
            + case.lines
            + ["ret void", "}"]
        )
        text.append(own.replace("@own", f"@own{number}"))
        text.append(f'@name{number} = constant [{len(name) + 1} x i8] c"{name}\\00"')
        names.append(f"ptr @name{number}")
        main.do(f"call void @{name}({GLOBAL} {source}, {GLOBAL} {main.at(results, number * SLOT)})")
    text.append(f"@case_count = constant i32 {len(cases)}")
    text.append(f"@case_names = constant [{len(cases)} x ptr] [{', '.join(names)}]")
    text.append(f"define spir_kernel void @test({GLOBAL} %in, {GLOBAL} %out) {{")
    return "\n".join(text + main.lines + ["ret void", "}"])
