"""Clauses that name some members of a struct, on loops that also use their neighbours."""

from .datatypes import I32, I64, U8, U16, U32, U64, Scalar
from .program import PARALLEL, PRIME, SMALL, Array, Program
from .structs import Struct


class MemberLoop:
    """One loop over a struct of its own. Each method adds a use of a member."""

    def __init__(self, program: Program) -> None:
        self.program, self.dice = program, program.dice
        self.struct = Struct(program)
        # From 1 on, `[k - 1]` has a base address that lies in the member before.
        first = self.dice.one_of(0, 0, 1, 1, 2)
        self.own = f"k - {first}" if first else "k"
        counter = self.dice.one_of(I32, I32, I64)
        self.header = f"for ({counter} k = {first}; k < n + {first}; k++) {{"
        self.clauses: list[str] = []
        self.unstated: list[str] = []
        self.body = ["i32 value = k % 7;"]
        self.spare: list[tuple[Array, Scalar]] = []

    def reached(self, array: Array, element: Scalar) -> Array:
        """The member itself, or a member that points to it."""
        return self.struct.pointer_to(array, element) if self.dice.chance(0.15) else array

    def member(self) -> tuple[Array, Scalar]:
        """At least n elements. They come in pairs, so that two can be rows of one array."""
        if self.dice.chance(0.08):
            element = self.dice.one_of(U32, *self.program.reals)
            outside = self.program.array(element, "n", SMALL, plain=True)
            return self.struct.pointer_to(outside, element), element
        if not self.spare:
            element = self.dice.one_of(U8, U16, I32, I32, U32, U64, *self.program.reals)
            for row in self.struct.rows(element, "largest_n", 2):
                self.struct.fill(row, element, SMALL)
                self.spare.append((row, element))
        array, element = self.spare.pop(self.dice.randrange(len(self.spare)))
        return self.reached(array, element), element

    def fixed(self, element: Scalar, length: int) -> Array:
        """A short member, which may be a row beside another that must stay as it is."""
        used, other = self.dice.shuffled(self.struct.rows(element, str(length), 2))
        self.struct.fill(other, element)
        return used

    def may_state(self, clause: str) -> None:
        (self.clauses if self.dice.chance(0.35) else self.unstated).append(clause)

    def permuted(self) -> str:
        order, = self.struct.rows(I32, "largest_n", 1)
        self.struct.fill(order, I32, f"e * {PRIME} % n")
        self.may_state(f"in({order['0:n']})")
        return order[self.own]

    def read(self) -> None:
        source, _ = self.member()
        self.may_state(f"in({source['0:n']})")
        self.body.append("value += (i32)" + self.dice.one_of(
            source[self.own], source[self.own], source[f"n - 1 - ({self.own})"],
            f"({self.own} > 0 ? {source[f'{self.own} - 1']} : 1)") + " % 16;")

    def gather(self) -> None:
        source, _ = self.member()
        self.may_state(f"in({source['0:n']})")
        self.body.append(f"value += (i32){source[self.permuted()]} % 16;")

    def read_scalar(self) -> None:
        self.body.append(f"value += {self.struct.scalar(I32, SMALL)};")

    def scratch(self) -> None:
        length = self.dice.one_of(3, 4, 16)
        work = self.fixed(I32, length)
        self.clauses.append(f"private({work.name})")
        self.body += [f"for (int j = 0; j < {length}; j++) {work['j']} = value + j;",
                      f"value += {work[f'k % {length}']};"]

    def store(self) -> None:
        target, _ = self.member()
        guarded = self.dice.chance(0.3)
        self.may_state(f"{'inout' if guarded else 'out'}({target['0:n']})")
        self.body.append(f"{'if (value % 3) ' * guarded}{target[self.own]} = value;")

    def update(self) -> None:
        target, _ = self.member()
        self.may_state(f"inout({target['0:n']})")
        self.body.append(f"{target[self.own]} += value;")

    def scatter(self) -> None:
        target, _ = self.member()
        clause, operator = self.dice.one_of(("out", "="), ("inout", "="), ("inout", "+="))
        self.may_state(f"{clause}({target['0:n']})")
        self.body.append(f"{target[self.permuted()]} {operator} value;")

    def reduce(self) -> None:
        dice = self.dice
        element, length = dice.one_of(I32, U32, I64, *self.program.reals), dice.one_of(4, 5, 16)
        whole = self.fixed(element, length)
        self.struct.fill(whole, element, SMALL)
        bins = self.reached(whole, element)
        start = dice.one_of(0, 0, 1)
        target = bins[f"{start} + {dice.one_of('k', '(value & 63)')} % {length - start}"]
        section = bins[f"{start}:{length - start}"]
        if bins is whole and not start and dice.chance(0.3):
            section = bins.name
        updates = {"+": f"+= {dice.one_of('value', 1)}",
                   "max": f"= MAX({target}, ({element})value)",
                   "min": f"= MIN({target}, ({element})value)"}
        if not element.real:
            updates["^"] = "^= value"
        operator = dice.choice(["+", *updates])
        self.clauses.append(f"reduction({operator}: {section})")
        self.body.append(f"{target} {updates[operator]};")

    def lines(self) -> list[str]:
        dice = self.dice
        reads = {self.read: 4, self.gather: 3, self.read_scalar: 1, self.scratch: 1.5}
        writes = {self.store: 3, self.update: 3, self.scatter: 3}
        for _ in range(dice.randint(1, 3)):
            dice.weighted(reads)()
        for use in dice.shuffled([*(dice.weighted(writes) for _ in range(dice.randint(1, 2))),
                                  *[self.reduce] * dice.chance(0.45)]):
            use()
        self.struct.define()
        clauses = dice.shuffled(self.clauses) or [dice.choice(self.unstated)]
        return [" ".join([PARALLEL, *clauses]), self.header, *self.body, "}"]


def member_clauses(program: Program) -> None:
    program.choose_sizes(2000)
    for _ in range(2):
        program.loops += MemberLoop(program).lines()
