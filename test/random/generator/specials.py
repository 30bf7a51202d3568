"""NaNs, infinities and signed zeros in reductions."""

from dataclasses import dataclass

from .datatypes import I32, I64, U32, Scalar
from .dice import Dice
from .notes import Host
from .program import PARALLEL, Program

REPORT_REAL = [
    "static void report_real(const char *name, double x) {",
    'if (x == x) printf("%s %a\\n", name, x); else printf("%s nan\\n", name);',
    "}",
]
BOTH_ZEROS = "(random_below(2) ? 0.0 : -0.0)"
SPECIALS = {"NAN": 8, "(random_below(2) ? NAN : -INFINITY)": 1, "INFINITY": 1, "-INFINITY": 1,
            "(random_below(2) ? INFINITY : -INFINITY)": 1, "-0.0": 2, "0.0": 0.5, BOTH_ZEROS: 4}
PLACES = {"e == 0": 2, "e == n / 2": 3, "e == n - 1": 2, "e == n - 2": 1, "1": 3, "0": 1.5,
          "e < n / 2": 1, "e > n / 2": 1, "random_below(40) == 0": 2}


@dataclass(frozen=True)
class Comparison:
    """One spelling of the test by which a minimum or maximum takes a candidate."""

    operator: str
    candidate_first: bool
    negated: bool
    takes_if_true: bool

    @staticmethod
    def random(dice: Dice) -> "Comparison":
        return Comparison(dice.one_of("<", "<=", ">", ">="), dice.chance(0.5), dice.chance(0.25),
                          dice.chance(0.6))

    @property
    def takes_nan(self) -> bool:
        return self.negated == self.takes_if_true

    @property
    def is_maximum(self) -> bool:
        return ((">" in self.operator) == self.candidate_first) != self.takes_nan

    def test(self, running: str, candidate: str) -> str:
        left, right = (candidate, running) if self.candidate_first else (running, candidate)
        text = f"{left} {self.operator} {right}"
        return f"!({text})" if self.negated else text

    def select(self, test: str, taken: str, kept: str) -> str:
        return f"{test} ? {taken} : {kept}" if self.takes_if_true else f"{test} ? {kept} : {taken}"

    def branch(self, test: str, statements: str) -> str:
        return f"if ({test}) {'' if self.takes_if_true else '{} else '}{{ {statements} }}"


class Reduction:
    """A scalar, or a section of `bins` elements.

    If `reordered`, the sign of a zero that ties is left open, so its zeros have one sign.
    """

    def __init__(self, program: Program, bins: int, reordered: bool) -> None:
        self.program, self.dice = program, program.dice
        self.bins, self.reordered = bins, reordered
        self.real: Scalar = program.real_type()
        self.special = self.dice.weighted(SPECIALS)
        if reordered and self.special == BOTH_ZEROS:
            self.special = "-0.0"
        self.place = self.dice.weighted(PLACES)
        self.starts_special = self.place == "0" or self.dice.chance(0.2)
        self.name = self.dice.name("r")
        self.running = f"{self.name}[i % {bins}]" if bins else self.name
        self.clause = ""
        self.may_rerun = False

    def candidates(self, ordinary: str) -> str:
        fill = f"{self.place} ? {self.special} : {ordinary}"
        return self.program.array(self.real, "n", fill).name

    def declare(self, operator: str, ordinary: str, signed_zero: bool = True) -> None:
        """No clause is written if `operator` is empty."""
        program, name = self.program, self.name
        start = f"({self.real})({self.special if self.starts_special else ordinary})"
        # Adding a positive zero makes either zero positive.
        shown = "" if signed_zero else " + 0.0"
        if self.bins:
            # The last element has no candidates, and must stay as it is.
            length = self.bins + 1
            program.before.append(f"{self.real} {name}[{length}]; "
                                  f"EACH({length}) {name}[e] = {start};")
            program.after.append(f'EACH({length}) report_real("{name}", {name}[e]{shown});')
            self.clause = f"reduction({operator}: {name}[0:{length}])"
        else:
            program.before.append(f"{self.real} {name} = {start};")
            program.after.append(f'report_real("{name}", {name}{shown});')
            if operator and self.dice.chance(0.3):
                self.clause = f"reduction({operator}: {name})"

    def beside_zero(self, is_maximum: bool) -> str:
        """Ordinary values, with ties. None is zero, and none beats a special zero."""
        loses = "-1" if is_maximum else "1"
        sign = loses if "0.0" in self.special else self.dice.one_of(loses, "(e % 2 ? 1 : -1)")
        return f"{sign} * (1.0 + random_below({self.dice.one_of(5, 5000)}))"

    def extremum_start(self, is_maximum: bool) -> str:
        return ("-" if is_maximum else "") + self.dice.one_of("3", "1e30", "INFINITY")

    def sum(self) -> list[str]:
        self.declare("+", self.dice.one_of("0.0", "-0.0", "3"))
        term = self.candidates("(i32)random_below(9) - 4") + "[i]"
        guard = self.dice.one_of("", "", "", "if (i % 3) ", "if (i > n) ")
        return [f"{guard}{self.running} {self.dice.one_of('+=', '+=', '-=')} {term};"]

    def product(self) -> list[str]:
        self.declare("*", self.dice.one_of("1", "-3"))
        factor = self.candidates("e % 256 == 7 ? 2 : random_below(2) ? 1 : -1") + "[i]"
        return [f"{self.running} *= {factor};"]

    def library_extremum(self) -> list[str]:
        operator = self.dice.one_of("min", "max")
        self.declare(operator, self.extremum_start(operator == "max"), signed_zero=False)
        candidate = self.candidates(self.beside_zero(operator == "max")) + "[i]"
        operands = ", ".join(self.dice.shuffled([self.running, candidate]))
        return [f"{self.running} = {self.real.libm('f' + operator)}({operands});"]

    def compared(self) -> tuple[Comparison, str]:
        """A comparison, and the array of its candidates."""
        comparison = Comparison.random(self.dice)
        meets_nan = comparison.takes_nan and "NAN" in self.special
        self.may_rerun = meets_nan or self.special == BOTH_ZEROS
        return comparison, self.candidates(self.beside_zero(comparison.is_maximum))

    def extremum(self) -> list[str]:
        dice, running = self.dice, self.running
        comparison, array = self.compared()
        self.declare("max" if comparison.is_maximum else "min",
                     self.extremum_start(comparison.is_maximum))
        candidate = f"{array}[i]"
        if "0.0" not in self.special and dice.chance(0.2):
            candidate = f"{self.real.libm('fabs')}({candidate})"
        test = comparison.test(running, candidate)
        return [dice.one_of(f"{running} = {comparison.select(test, candidate, running)};",
                            comparison.branch(test, f"{running} = {candidate};"))]

    def position(self, initial: str) -> str:
        at, kind = self.dice.name("at"), self.dice.one_of(I32, I32, I64)
        self.program.before.append(f"{kind} {at} = {initial};")
        self.program.after.append(f'report_real("{at}", {at});')
        return at

    def extremum_and_position(self) -> list[str]:
        comparison, array = self.compared()
        self.declare("", self.extremum_start(comparison.is_maximum))
        running, candidate, at = self.running, f"{array}[i]", self.position("-1")
        test = comparison.test(running, candidate)
        if self.dice.chance(0.75):
            return [comparison.branch(test, f"{running} = {candidate}; {at} = i;")]
        return [f"{at} = {comparison.select(test, 'i', at)}; "
                f"{running} = {comparison.select(test, candidate, running)};"]

    def position_alone(self) -> list[str]:
        comparison, array = self.compared()
        at = self.position("0")
        return [comparison.branch(comparison.test(f"{array}[{at}]", f"{array}[i]"), f"{at} = i;")]

    def statements(self) -> list[str]:
        forms = {self.sum: 2, self.product: 1, self.library_extremum: 2, self.extremum: 7}
        if not self.bins:
            forms |= {self.extremum_and_position: 4, self.position_alone: 1}
        return self.dice.weighted(forms)()


def reduction_loop(program: Program) -> list[str]:
    dice = program.dice
    bins = [dice.weighted({0: 10, 1: 0.5, 4: 1, 7: 1}) for _ in range(dice.randint(1, 2))]
    write = dice.weighted({"": 6, "=": 2, "+=": 2})
    reductions = [Reduction(program, count, write == "+=" or any(bins)) for count in bins]
    body = [line for reduction in reductions for line in reduction.statements()]
    if write:
        body.insert(dice.randint(0, len(body)), f"{program.array(U32, 'n')['i']} {write} i;")
    clauses = [reduction.clause for reduction in reductions if reduction.clause]
    host = Host.MAY_SILENTLY if any(x.may_rerun for x in reductions) else Host.NEVER
    return [" ".join([PARALLEL, *clauses]) + host.value, "for (int i = 0; i < n; i++) {",
            *body, "}"]


def special_values(program: Program) -> None:
    program.choose_sizes(program.dice.one_of(300, 3000, 9000))
    program.file_scope += REPORT_REAL
    for _ in range(2):
        program.loops += reduction_loop(program)
