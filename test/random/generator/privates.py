"""Arrays in a `private` clause, whose contents from before the loop may matter."""

from collections.abc import Callable
from dataclasses import dataclass

from .datatypes import I32, I64, U8, U32, Scalar
from .notes import Host
from .program import PARALLEL, SMALL, Array, Program
from .structs import Struct

Subscript = Callable[[str], str]


@dataclass(frozen=True)
class Scratch:
    """`written` and `read` each spell an element of the one array."""

    element: Scalar
    length: int
    written: Subscript
    read: Subscript

    def somewhere(self, salt: int) -> str:
        return f"(i * {salt} + key) % {self.length}"


def declare(program: Program, element: Scalar, length: int) -> Array:
    dice = program.dice
    home = dice.weighted({"local": 4, "static": 1, "global": 1, "member": 3})
    if home == "member":
        struct = Struct(program)
        name = struct.declare(element, f"{{}}[{length}]")
        struct.fill(struct.rows(element, "5", 1)[0], element)
        struct.define()
    else:
        name = dice.name("w")
        scope = program.file_scope if home == "global" else program.before
        scope.append(f"{'static ' * (home != 'local')}{element} {name}[{length}];")
    return Array(name, element, str(length))


def alias(program: Program, array: Array) -> Subscript:
    """Another way to the array's elements, which is made before the loop."""
    dice = program.dice
    name, element = dice.name("via"), array.element
    form = dice.weighted({"pointer": 3, "holder": 1, "lambda": 6 * program.is_cxx,
                          "reference": 1 * program.is_cxx})
    if form == "lambda":
        program.before.append(f"auto {name} = [&](int at) -> {element} & "
                              f"{{ return {array['at']}; }};")
        return lambda index: f"{name}({index})"
    if form == "reference":
        program.before.append(f"auto &{name} = {array.name};")
        return lambda index: f"{name}[{index}]"
    if form == "holder":
        program.before.append(f"struct {{ {element} *data; }} {name} = {{{array.name}}};")
        return lambda index: f"{name}.data[{index}]"
    offset = dice.one_of(0, 1, 2)
    program.before.append(f"{element} *{name} = {array.name} + {offset};")
    return lambda index: f"{name}[{index} - {offset}]"


def overwritten(program: Program, scratch: Scratch) -> list[str]:
    return [f"for (int j = 0; j < {scratch.length}; j++) {scratch.written('j')} = key + j;",
            f"result = {scratch.read(scratch.somewhere(3))};"]


def partly_written(program: Program, scratch: Scratch) -> list[str]:
    """Some elements are written by no iteration."""
    length = scratch.length
    bound = program.scalar(I32, str(length - 1))
    cells = program.dice.one_of(f"j = 1; j < {length - 1}; j++", f"j = 1; j < {length}; j++",
                                f"j = 0; j < {length}; j += 2", f"j = 0; j < {bound}; j++",
                                "j = 0; j < 1; j++")
    reads = program.dice.one_of((scratch.somewhere(1), scratch.somewhere(5)),
                                ("0", str(length - 1)))
    return [f"for (int {cells}) {scratch.written('j')} = key + j;",
            f"result = {scratch.read(reads[0])} + 2 * {scratch.read(reads[1])};"]


def restored(program: Program, scratch: Scratch) -> list[str]:
    cell = scratch.written(scratch.somewhere(1))
    change, undo = program.dice.one_of(
        (f"{cell} += key;", f"{cell} -= key;"),
        (f"{scratch.element} saved = {cell}; {cell} = key;", f"{cell} = saved;"))
    return [change,
            f"for (int j = 0; j < {scratch.length}; j++) result += {scratch.read('j')} * (j + 1);",
            undo]


def only_read(program: Program, scratch: Scratch) -> list[str]:
    return [f"result = {scratch.read(scratch.somewhere(1))};"]


def private_loop(program: Program) -> list[str]:
    dice = program.dice
    element, length = dice.one_of(I32, U32, U8, I64, *program.reals), dice.one_of(3, 8, 18, 40)
    array = declare(program, element, length)
    use = dice.weighted({overwritten: 2, partly_written: 4, restored: 3, only_read: 0.5})
    if use is not overwritten or dice.chance(0.5):
        program.before.append(dice.one_of(
            f"EACH({length}) {array['e']} = ({element})({SMALL});",
            f"EACH({length}) {array['e']} = e + 7;",
            f"memset({array.name}, 0, sizeof {array.name});",
            f"memset({array.name}, 0, sizeof {array.name}); "
            f"{array['0']} = 7; {array[str(length - 1)]} = 9;"))
    ways: list[Subscript] = [array.__getitem__] * 2
    aliased = dice.chance(0.6 if program.is_cxx else 0.25)
    if aliased:
        other = alias(program, array)
        ways = dice.shuffled([other, dice.one_of(other, ways[0], ways[0])])
    keys, out = program.array(I32, "n", "random_below(50)"), program.array(element, "n")
    host = Host.MAY if aliased else Host.NEVER
    return [f"{PARALLEL} private({array.name}){host.value}", "for (int i = 0; i < n; i++) {",
            f"int key = {keys['i']};", f"{element} result = 0;",
            *use(program, Scratch(element, length, *ways)), f"{out['i']} = result;", "}"]


def private_arrays(program: Program) -> None:
    program.is_cxx = program.dice.chance(0.25)
    program.choose_sizes(2000)
    for _ in range(2):
        program.loops += private_loop(program)
