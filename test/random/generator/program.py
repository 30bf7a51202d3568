"""A program under construction: its data, the function that holds its loops, and its text."""

import re
from dataclasses import dataclass
from pathlib import Path

from .datatypes import DOUBLE, FLOAT, INTEGERS, Record, Scalar, Type, random_record
from .dice import Dice
from .notes import NO_DIRECTIVES

SUPPORT = Path(__file__).with_name("support.h").read_text()
PARALLEL = "#pragma kfe parallel"
SMALL = "(i32)random_below(9) - 4"
PRIME = 4099  # Multiplying by it permutes the numbers modulo any smaller count.


@dataclass(frozen=True)
class Array:
    """`name` is an expression that can be subscripted."""

    name: str
    element: Type
    length: str

    def __getitem__(self, index: str) -> str:
        return f"{self.name}[{index}]"

    @property
    def section(self) -> str:
        return self[f"0:{self.length}"]


def random_value(scalar: Scalar) -> str:
    return "random_real()" if scalar.real else f"random_integer({scalar.bits})"


def add_to_digest(value: str, element: Type) -> str:
    return " ".join(
        f"add_{'real' if scalar.real else 'integer'}({value}{suffix});"
        for suffix, scalar in element.members()
    )


def indented(lines: list[str]) -> str:
    text, depth = "", 0
    for line in lines:
        depth -= line.startswith("}")
        text += ("" if line.startswith("#") else "  " * depth) + line + "\n"
        depth += line.endswith("{")
    return text


class Program:
    """`main` calls `trial` with each set of the sizes n, m and p, and that calls `compute`."""

    def __init__(self, seed: int, double: bool) -> None:
        self.seed = seed
        self.dice = Dice(seed)
        self.family = ""
        self.is_cxx = self.dice.chance(0.07)
        self.reals = {FLOAT: 22, DOUBLE: 10} if double else {FLOAT: 32}
        self.sizes: list[tuple[int, ...]] = []
        self.records: list[Record] = []
        self.preamble: list[str] = []  # Comes before n, m and p can be macros.
        self.file_scope: list[str] = []
        self.parameters: dict[str, str] = {}  # From declaration to argument.
        self.setup: list[str] = []
        self.before: list[str] = []
        self.loops: list[str] = []
        self.after: list[str] = []
        self.teardown: list[str] = []

    @property
    def suffix(self) -> str:
        return ".cpp" if self.is_cxx else ".c"

    def choose_sizes(self, *limits: int) -> None:
        """One trial comes near the limits, and most programs have a tiny one too."""
        limits += (1,) * (3 - len(limits))
        large = [self.dice.randint(limit // 2 + 1, limit) for limit in limits]
        if self.dice.chance(0.2):
            large = [size // 16 * 16 or size for size in large]
        self.sizes = [tuple(large)]
        if self.dice.chance(0.85):
            self.sizes.append(tuple(self.dice.randint(1, min(size, 5)) for size in large))
            self.dice.shuffle(self.sizes)

    def integer_type(self) -> Scalar:
        return self.dice.weighted(INTEGERS)

    def real_type(self) -> Scalar:
        return self.dice.weighted(self.reals)

    def scalar_type(self) -> Scalar:
        return self.dice.weighted(INTEGERS | self.reals)

    def record_type(self) -> Record:
        if not self.records or self.dice.chance(0.3):
            inner = self.records[0] if self.records and self.dice.chance(0.5) else None
            scalars = [self.scalar_type() for _ in range(self.dice.randint(1, 4))]
            self.records.append(random_record(self.dice, scalars, inner))
            self.file_scope.append(self.records[-1].definition)
        return self.dice.choice(self.records)

    def element_type(self) -> Type:
        if self.dice.chance(0.15):
            return self.record_type()
        return self.scalar_type()

    def scalar(self, scalar: Scalar, value: str = "") -> str:
        """A value that the compiler does not know: a parameter, or a mutable global."""
        name = self.dice.name("s")
        value = f"({scalar})({value or random_value(scalar)})"
        if self.dice.chance(0.2):
            self.file_scope.append(f"{scalar} {name};")
            self.setup.append(f"{name} = {value};")
        else:
            self.setup.append(f"{scalar} {name} = {value};")
            self.parameters[f"{scalar} {name}"] = name
        return name

    def variable(self, scalar: Scalar, initial: str) -> str:
        """A variable that is declared before the loops and reported after them."""
        name = self.dice.name("r")
        self.before.append(f"{scalar} {name} = ({scalar})({initial});")
        self.after.append(f'{add_to_digest(name, scalar)} report("{name}");')
        return name

    def array(self, element: Type, length: str, fill: str = "", plain: bool = False) -> Array:
        """An array whose element `e` starts as `fill`, and which is reported at the end.

        A `plain` one is a pointer parameter.
        """
        array = self.buffer(element, length, fill)
        name = array.name
        forms = {"pointer": 12, "global": 3, "member": 1, "vector": 40 * self.is_cxx}
        form = "pointer" if plain else self.dice.weighted(forms)
        size = f"sizeof({element}) * ({length})"
        if form == "pointer":
            self.parameters[f"{element} *{name}"] = name
            return array
        view = f"{name}_{form}"
        if form == "member":
            self.file_scope.append(f"typedef struct {{ int tag; {element} *data; }} {view}_t;")
            self.setup.append(f"{view}_t {view} = {{1, {name}}};")
            self.parameters[f"const {view}_t *{view}"] = f"&{view}"
            return Array(f"{view}->data", element, length)
        if form == "global":
            longest = re.sub(r"\b([nmp])\b", r"largest_\1", length)
            self.file_scope.append(f"static {element} {view}[{longest}];")
        else:
            self.setup.append(f"std::vector<{element}> {view}({length});")
            self.parameters[f"std::vector<{element}> &{view}"] = view
        self.setup.append(f"memcpy(&{view}[0], {name}, {size});")
        self.teardown.insert(0, f"memcpy({name}, &{view}[0], {size});")
        return Array(view, element, length)

    def buffer(self, element: Type, length: str, fill: str = "") -> Array:
        """Like `array`, but visible to `trial` only."""
        name = self.dice.name("a")
        size = f"sizeof({element}) * ({length})"
        stores = " ".join(
            f"{name}[e]{suffix} = ({scalar})({fill or random_value(scalar)});"
            for suffix, scalar in element.members()
        )
        self.setup += [
            f"{element} *{name} = ({element} *)allocate({size});",
            f"EACH({length}) {{ {stores} }}",
        ]
        self.teardown += [
            f'EACH({length}) {{ {add_to_digest(f"{name}[e]", element)} }} report("{name}");',
            f"release({name}, {size});",
        ]
        return Array(name, element, length)

    def text(self) -> str:
        # With one trial the sizes are constants.
        constant = len(self.sizes) == 1
        largest = [max(column) for column in zip(*self.sizes)]
        sizes = {} if constant else {f"int {name}": name for name in "nmp"}
        parameters = sizes | self.parameters
        trials = ["" if constant else ", ".join(map(str, trial)) for trial in self.sizes]
        lines = [
            *(f"enum {{ largest_{name} = {size} }};" for name, size in zip("nmp", largest)),
            *(f"#define {name} ((int)largest_{name})" for name in "nmp" if constant),
            *self.file_scope,
            "",
            f"__attribute__((noinline)) void compute({', '.join(parameters) or 'void'}) {{",
            *self.before, *self.loops, *self.after,
            "}",
            "",
            *["#pragma kfe serial"] * (NO_DIRECTIVES in self.preamble),
            f"static void trial({', '.join(sizes) or 'void'}) {{",
            *self.setup, f"compute({', '.join(parameters.values())});", *self.teardown,
            "}",
            "",
            "int main(void) {",
            f"state = {self.seed};",
            *(f"trial({trial});" for trial in trials),
            "}",
        ]
        header = f"// Seed {self.seed}: {self.family}\n" + "#include <vector>\n" * self.is_cxx
        header += "".join(f"{line}\n" for line in self.preamble)
        without_repeated_casts = re.sub(r"(\(\w+\))\1+", r"\1", indented(lines))
        return f"{header}{SUPPORT}\n{without_repeated_casts}"
