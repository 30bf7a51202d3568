"""Cases with arbitrary control flow, which record the path taken."""

from ir import GLOBAL, Case, Type

I32 = Type("i32")
VARIABLES = 4


def step(c, rng):
    """Mixes the variables; moves between them become phis that swap."""
    a, b, target = (f"%var{rng.randrange(VARIABLES)}" for _ in range(3))
    x, y = c.let(f"load i32, ptr {a}"), c.let(f"load i32, ptr {b}")
    if rng.random() < 0.3:
        c.do(f"store i32 {x}, ptr {b}")
        c.do(f"store i32 {y}, ptr {a}")
    elif rng.random() < 0.7:
        mixed = c.let(f"{rng.choice(['add', 'sub', 'xor'])} i32 {x}, {y}")
        c.do(f"store i32 {c.let(f'mul i32 {mixed}, {rng.randrange(1, 1 << 30, 2)}')}, ptr {target}")
    else:
        place = c.at("%out", 4 * rng.randrange(VARIABLES, 2 * VARIABLES))
        old = c.let(f"load i32, {GLOBAL} {place}")
        c.do(f"store i32 {x}, {GLOBAL} {place}")
        c.do(f"store i32 {c.let(f'add i32 {old}, {y}')}, ptr {target}")
    return c.let(f"lshr i32 {x}, {rng.randrange(24)}")


def branch(c, rng, number, blocks, back):
    def forward():
        return f"label %b{min(blocks, number + rng.choice([1, 1, 1, 2, 2, 3, 5, blocks]))}"

    key = [step(c, rng) for _ in range(rng.randrange(1, 3))][-1]
    low = c.let(f"and i32 {key}, 7")
    if rng.random() < back:
        fuel = c.let(f"add i32 {c.let('load i32, ptr %fuel')}, -1")
        c.do(f"store i32 {fuel}, ptr %fuel")
        again = c.let(f"icmp sgt i32 {fuel}, {c.let(f'shl i32 {low}, 2')}")
        c.do(f"br i1 {again}, label %b{max(0, number - rng.randrange(6))}, {forward()}")
    elif rng.random() < 0.2:
        arms = " ".join(f"i32 {n}, {forward()}" for n in rng.sample(range(8), 4))
        c.do(f"switch i32 {low}, {forward()} [{arms}]")
    else:
        c.do(f"br i1 {c.let(f'icmp ult i32 {low}, 6')}, label %b{number + 1}, {forward()}")


def case(rng, blocks):
    """The variables are allocas, for mem2reg to turn into phis."""
    c = Case(f"flow of {blocks} blocks")
    c.do("%fuel = alloca i32")
    c.do("store i32 40, ptr %fuel")
    for number in range(VARIABLES):
        c.do(f"%var{number} = alloca i32")
        c.do(f"store i32 {c.operand(I32, number % 3)}, ptr %var{number}")
    c.do("br label %b0")
    back = rng.choice([0, 0.15, 0.4])
    for number in range(blocks):
        c.do(f"b{number}:")
        branch(c, rng, number, blocks, back)
    c.do(f"b{blocks}:")
    for number in range(VARIABLES):
        c.result(I32, c.let(f"load i32, ptr %var{number}"), 8 * number + 64)
    return c
