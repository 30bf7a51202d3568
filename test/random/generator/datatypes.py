"""The C types of generated programs. support.h defines their short names."""

from dataclasses import dataclass

from .dice import Dice


@dataclass(frozen=True)
class Scalar:
    name: str
    bits: int
    signed: bool = True
    real: bool = False

    def __str__(self) -> str:
        return self.name

    @property
    def wrapping(self) -> str:
        """A type at least as wide in which arithmetic cannot overflow."""
        return f"u{max(self.bits, 32)}"

    def libm(self, function: str) -> str:
        return function + "f" if self.bits == 32 else function

    def members(self) -> list[tuple[str, "Scalar"]]:
        return [("", self)]


I8, I16, I32, I64, I128 = (Scalar(f"i{bits}", bits) for bits in (8, 16, 32, 64, 128))
U8, U16, U32, U64, U128 = (Scalar(f"u{bits}", bits, False) for bits in (8, 16, 32, 64, 128))
FLOAT, DOUBLE = Scalar("float", 32, real=True), Scalar("double", 64, real=True)
INTEGERS = {I8: 6, U8: 8, I16: 6, U16: 6, I32: 24, U32: 16, I64: 8, U64: 8, I128: 1, U128: 1}


@dataclass(frozen=True)
class Record:
    name: str
    definition: str
    fields: tuple[tuple[str, Scalar], ...]

    def __str__(self) -> str:
        return self.name

    def members(self) -> list[tuple[str, Scalar]]:
        """Each scalar inside, with the suffix that selects it."""
        return list(self.fields)


Type = Scalar | Record


def random_record(dice: Dice, scalars: list[Scalar], inner: Record | None) -> Record:
    """A struct of the given scalars, as plain members, arrays and bit-fields."""
    declarations: list[str] = []
    fields: list[tuple[str, Scalar]] = []
    for scalar in scalars:
        name = dice.name("f")
        if not scalar.real and scalar.bits <= 64 and dice.chance(0.3):
            declarations.append(f"{scalar} {name} : {dice.randint(2, scalar.bits)};")
            fields.append((f".{name}", scalar))
        elif dice.chance(0.2):
            declarations.append(f"{scalar} {name}[2];")
            fields += [(f".{name}[{k}]", scalar) for k in range(2)]
        else:
            declarations.append(f"{scalar} {name};")
            fields.append((f".{name}", scalar))
    if inner:
        declarations.append(f"{inner} inner;")
        fields += [(f".inner{suffix}", scalar) for suffix, scalar in inner.fields]
    layout = dice.weighted({"": 7, "__attribute__((packed)) ": 3})
    name = dice.name("Record")
    definition = f"typedef struct {layout}{{ {' '.join(declarations)} }} {name};"
    return Record(name, definition, tuple(fields))
