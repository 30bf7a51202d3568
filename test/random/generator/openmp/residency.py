"""Time steps in which data passes between kernels, host code, libraries and unseen code."""

from collections.abc import Callable

from ..datatypes import U32
from ..program import PRIME, Program
from ..spaces import upto
from .loop import directive
from .sharing import prepare
from .threads import MAX_THREADS

TARGET = "target teams distribute parallel for"

# KFE cannot copy a variadic function, so it sees none of these when a pointer leads to them.
HELPERS = [
    "static void read_all(u32 *a, int count, ...) { EACH(count) add_integer(a[e]); }",
    "static void write_all(u32 *a, int count, ...) { EACH(count) a[e] = (u32)state + 7 * e;"
    " random_below(2); }",
    "static void clear_all(u32 *a, int count, ...) { EACH(count) a[e] = 0; }",
    "static void do_nothing(u32 *a, int count, ...) {}",
    "typedef void Unseen(u32 *, int, ...);",
    "Unseen *volatile unseen_read = read_all, *volatile unseen_write = write_all,"
    " *volatile unseen_clear = clear_all, *volatile unseen_idle = do_nothing;",
    "static u32 last_of(const u32 *a, long count) { return a[count - 1]; }",
    "u32 (*volatile seen_read)(const u32 *, long) = last_of;",
    "static int ascending(const void *x, const void *y) {",
    "return (*(const u32 *)x > *(const u32 *)y) - (*(const u32 *)x < *(const u32 *)y);",
    "}",
]


class Steps:
    def __init__(self, program: Program) -> None:
        self.program, self.dice = program, program.dice
        self.arrays = [program.array(U32, "n", plain=True).name for _ in range(3)]
        self.index = program.array(U32, "n", f"e * {PRIME} % n", plain=True).name

    def pair(self) -> list[str]:
        return self.dice.sample(self.arrays, 2)

    def part(self) -> tuple[str, str]:
        """The start and length of a section."""
        return self.dice.one_of(("0", "n"), ("0", "n"), ("n / 3", "n / 2"), ("n - 1", "1"))

    def body(self, to: str, source: str, index: str) -> list[str]:
        return [upto("i", "n"), self.dice.one_of(
            f"{to}[i] = {source}[i] * 3 + i;", f"{to}[i] += {source}[n - 1 - i];",
            f"if ({source}[i] % 3) {to}[i] ^= {source}[i] + 1;",
            f"if (i > 0) {to}[i] += {source}[i - 1];", f"{to}[{index}[i]] += {source}[i];",
            f"{to}[i] = {source}[{index}[{index}[i]]] + 1;",
            f"{to}[i] = {to}[{index}[i] < n ? i : 0] + {source}[i];"), "}"]

    def kernel(self) -> list[str]:
        to, source = self.pair()
        maps = f"map(tofrom: {to}[0:n]) map(to: {source}[0:n], {self.index}[0:n])"
        construct = self.dice.one_of(
            "parallel for", f"{TARGET} {maps}", f"{TARGET} {maps}",
            f"{TARGET} {maps} nowait depend(inout: {to}[0])")
        waits = [directive("taskwait")] * ("nowait" in construct)
        return [directive(construct), *self.body(to, source, self.index), *waits]

    def through_pointer(self) -> list[str]:
        name = self.dice.name("pass")
        self.program.file_scope += [
            f"static void {name}(long count, u32 *x, u32 *y) {{",
            directive(self.dice.one_of("parallel for", f"{TARGET} map(x[0:count], y[0:count])")),
            upto("i", "count"), "if (y[i] & 2) x[i] += y[i];", "}", "}",
            f"void (*{self.dice.one_of('volatile ', '')}{name}_pointer)(long, u32 *, u32 *)"
            f" = {name};"]
        return [f"{name}_pointer(n, {', '.join(self.pair())});"]

    def seen(self) -> list[str]:
        a, b = self.pair()
        return self.dice.one_of(
            [f"{a}[step % n] += {b}[n / 2];"], [f"EACH(n / 2) {a}[e] ^= {b}[e + 1];"],
            [f"EACH(n) add_integer({a}[{b}[e] % n]);"], [f"add_integer(seen_read({a}, n));"],
            [f"{self.index}[0] ^= {self.index}[n / 2];",
             f"{self.index}[n / 2] ^= n > 1 ? {self.index}[0] : 0;",
             f"{self.index}[0] ^= {self.index}[n / 2];"])

    def library(self) -> list[str]:
        a, b = self.pair()
        start, count = self.part()
        return self.dice.one_of(
            [f"qsort({a} + {start}, {count}, 4, ascending);"],
            [f'snprintf((char *){a}, 4 * n, "%u %.3s", {b}[0], "text");'],
            [f"{a}[n - 1] = 0;", f"add_integer(strlen((char *){a}));"],
            [f"rewind(journal); fwrite({a} + {start}, 4, {count}, journal);",
             f"rewind(journal); add_integer(fread({b}, 4, {count}, journal));"],
            ["omp_get_wtime();", "fflush(stdout);"])

    def unseen(self) -> list[str]:
        a, b = self.pair()
        start, count = self.part()
        section, arguments = f"({a}[{start}:{count}])", f"({a} + {start}, {count})"
        fetch, send = directive("target update from" + section), directive(
            "target update to" + section)
        return self.dice.one_of(
            [f"unseen_idle{arguments};"], [f"unseen_idle{arguments};"],
            [fetch, f"unseen_read{arguments};"],
            [f"unseen_{self.dice.one_of('write', 'clear')}{arguments};", send],
            [f"unseen_write{arguments};", f"add_integer({a}[{start}]);", send],
            [f"unseen_write{arguments};", directive("parallel for"),
             *self.body(b, a, self.index), send],
            [directive("parallel for"), upto("i", "n"), f"{a}[i] = {b}[i] + 9;", "}",
             f"unseen_read{arguments};"])

    def scratch(self) -> list[str]:
        a, b = self.pair()
        begin, end = self.dice.one_of(("u32 *fresh = (u32 *)malloc(4 * n);", "free(fresh);"),
                                      ("u32 fresh[n];", ""))
        return ["{", begin, "EACH(n) if (e % 64 == 0) fresh[e] = e;" * self.dice.chance(0.5),
                directive("parallel for"), upto("i", "n"), f"if (i % 2 == 0) fresh[i] = {a}[i];",
                "}", directive("parallel for"), upto("i", "n"),
                f"{b}[i] += fresh[i - i % 2];", "}", end, "}"]

    def team(self) -> list[str]:
        a, b = self.pair()
        own = self.program.array(U32, MAX_THREADS)["omp_get_thread_num()"]
        between = self.dice.one_of(
            [f"{own} += {a}[omp_get_thread_num() % n];", directive("barrier")],
            [directive("single"), f"{a}[n / 2] += 5;"],
            [directive("master"), f"{b}[0] = {a}[n - 1];", directive("barrier")],
            [directive("critical"), f"{a}[0] += 3;", directive("barrier")])
        first = self.dice.one_of([directive("for"), *self.body(a, b, self.index)],
                                 [directive("for nowait"), *self.body(a, b, self.index),
                                  f"{own} += 1;", directive("barrier")])
        return [directive("parallel"), "{", f"{own} ^= 2;", *first, *between, directive("for"),
                *self.body(b, a, self.index), "}"]

    def region(self, body: list[str]) -> list[str]:
        mapped = self.dice.sample(self.arrays, self.dice.randint(1, 3))
        sections = ", ".join(f"{name}[0:n]" for name in mapped)
        return self.dice.one_of(
            body, [directive(f"target data map({sections})"), "{", *body, "}"],
            [directive(f"target enter data map(to: {sections})"), *body,
             directive(f"target exit data map(from: {sections})")],
            [directive(f"target enter data map(to: {sections})"), *body,
             directive(f"target update from({sections})"),
             directive(f"target exit data map(release: {sections})")])


def passing_data(program: Program) -> None:
    dice = program.dice
    program.choose_sizes(2000)
    prepare(program, [dice.one_of(1, 2), 3])
    program.file_scope += HELPERS
    steps = Steps(program)
    others: dict[Callable[[], list[str]], float] = {
        steps.seen: 3, steps.library: 2, steps.unseen: 6, steps.through_pointer: 1,
        steps.scratch: 1, steps.team: 1}
    body: list[str] = []
    for _ in range(3):
        body += steps.kernel()
        for _ in range(dice.randint(1, 3)):
            body += dice.weighted(others)()
    program.loops = ["FILE *journal = tmpfile();",
                     *steps.region([upto("step", "3"), *body, "}"]),
                     "fclose(journal);", 'report("read");']
