"""A struct with arrays as members, in one of the places where a program can keep it."""

from .datatypes import Scalar
from .program import Array, Program, add_to_digest, random_value


class Struct:
    """Members are added one by one, and `define` then lays them out in a random order."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.name = program.dice.name("o")
        self.home = program.dice.one_of("global", "static", "local", "heap", "parameter")
        self.prefix = self.name + ("->" if self.home in ("heap", "parameter") else ".")
        self.declarations: list[str] = []
        self.initialisation: list[str] = []

    def declare(self, element: Scalar, declarator: str) -> str:
        """Adds a member, whose name stands for "{}" in `declarator`."""
        name = self.program.dice.name("f")
        self.declarations.append(f"{element} {declarator.format(name)};")
        return self.prefix + name

    def scalar(self, element: Scalar, value: str) -> str:
        member = self.declare(element, "{}")
        self.initialisation.append(f"{member} = ({element})({value});")
        return member

    def rows(self, element: Scalar, length: str, count: int) -> list[Array]:
        """Separate members, or the rows of one."""
        if self.program.dice.chance(0.7):
            names = [self.declare(element, f"{{}}[{length}]") for _ in range(count)]
        else:
            grid = self.declare(element, f"{{}}[{count}][{length}]")
            names = [f"{grid}[{row}]" for row in range(count)]
        return [Array(name, element, length) for name in names]

    def pointer_to(self, array: Array, element: Scalar) -> Array:
        member = self.declare(element, "*{}")
        self.initialisation.append(f"{member} = {array.name};")
        return Array(member, element, array.length)

    def fill(self, array: Array, element: Scalar, value: str = "") -> None:
        """Sets every element before the loops, and reports them afterwards."""
        each = f"EACH({array.length})"
        self.initialisation.append(
            f"{each} {array['e']} = ({element})({value or random_value(element)});")
        self.program.after.append(
            f'{each} {{ {add_to_digest(array["e"], element)} }} report("{array.name}");')

    def define(self) -> None:
        program, name, kind = self.program, self.name, f"{self.name}_t"
        program.file_scope += ["typedef struct {", *program.dice.shuffled(self.declarations),
                               f"}} {kind};"]
        allocation = f"{kind} *{name} = ({kind} *)allocate(sizeof({kind}));"
        release = f"release({name}, sizeof({kind}));"
        if self.home == "global":
            program.file_scope.append(f"{program.dice.one_of('', 'static ')}{kind} {name};")
        elif self.home == "parameter":
            program.setup.append(allocation)
            program.parameters[f"{kind} *{name}"] = name
            program.teardown.append(release)
        elif self.home == "heap":
            program.before.append(allocation)
            program.after.append(release)
        else:
            program.before.append(f"{'static ' * (self.home == 'static')}{kind} {name};")
        program.before += self.initialisation
