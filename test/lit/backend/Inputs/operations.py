"""One case for each operation on each type, guarded against undefined results."""

from ir import GLOBAL, SLOT, Case, Type

INTEGERS = [Type(f"i{bits}") for bits in (1, 3, 8, 16, 24, 32, 33, 64, 65, 128, 200)] + [
    Type(*shape)
    for shape in [("i1", 8), ("i8", 16), ("i16", 4), ("i32", 8), ("i64", 2)]
    + [("i7", 4), ("i32", 3), ("i8", 32), ("i128", 2)]
]
REALS = [Type("float"), Type("double"), Type("double", 4)] + [Type("float", n) for n in (5, 8, 32)]
VECTORS = [t for t in INTEGERS + REALS if t.lanes]
I1, I32 = Type("i1"), Type("i32")
FAMILIES = []


def family(names, types):
    def register(build):
        FAMILIES.extend((build, name, t) for name in names.split() for t in types)

    return register


def count(c, t, number):
    value = c.operand(t, number)
    return c.let(f"urem {t} {value}, {t.constant(t.bits)}") if t.bits > 1 else "zeroinitializer"


def pair(c, t):
    return f"{t} {c.operand(t, 0)}", f"{t} {c.operand(t, 1)}"


@family("add sub mul and or xor", INTEGERS)
def integer_binary(c, op, t):
    c.result(t, c.let(f"{op} {t} {c.operand(t, 0)}, {c.operand(t, 1)}"))


@family("add sub mul xor sdiv srem udiv urem", [t for t in INTEGERS if t.bits >= 8])
def with_constants(c, op, t):
    right = c.let(f"{op} {t} {c.operand(t, 0)}, {t.constant(-7)}")
    odd = c.let(f"or {t} {c.operand(t, 1)}, {t.constant(1)}")
    c.result(t, c.let(f"xor {t} {right}, {c.let(f'{op} {t} {t.constant(-100)}, {odd}')}"))


@family("fadd fsub fmul frem", REALS)
def real_binary(c, op, t):
    c.result(t, c.let(f"{op} {t} {c.operand(t, 0)}, {c.operand(t, 1)}"))


@family("fadd fsub", REALS)
def unfused(c, op, t):
    x = c.operand(t, 0)
    product = c.let(f"fmul {t} {x}, {c.operand(t, 1)}")
    c.result(t, c.let(f"{op} {t} {product}, {c.let(f'fmul {t} {x}, {x}')}"))
    exact = [f"{t} {x}", f"{t} {t.constant(1.0)}", f"{t} {x}"]
    c.result(t, c.call(t, "fmuladd", *exact), SLOT // 2)


@family("shl lshr ashr", INTEGERS)
def shift(c, op, t):
    c.result(t, c.let(f"{op} {t} {c.operand(t, 0)}, {count(c, t, 1)}"))


@family("udiv sdiv urem srem", [t for t in INTEGERS if t.bits > 1])
def divide(c, op, t):
    y = c.operand(t, 1)
    unsafe = c.let(f"icmp ult {t} {c.let(f'add {t} {y}, {t.constant(1)}')}, {t.constant(2)}")
    c.result(t, c.let(f"{op} {t} {c.operand(t, 0)}, {c.select(t, unsafe, t.constant(2), y)}"))


@family("eq ne ult ule ugt uge slt sle sgt sge", INTEGERS)
def integer_compare(c, op, t):
    c.result(t.of("i1"), c.let(f"icmp {op} {t} {c.operand(t, 0)}, {c.operand(t, 1)}"))


@family("oeq one ord olt oge ueq une uno ule ugt", REALS)
def real_compare(c, op, t):
    c.result(t.of("i1"), c.let(f"fcmp {op} {t} {c.operand(t, 0)}, {c.operand(t, 1)}"))


@family("smin smax umin umax sadd.sat ssub.sat uadd.sat usub.sat", INTEGERS)
def integer_intrinsic(c, op, t):
    c.result(t, c.call(t, op, *pair(c, t)))


@family("minimum maximum copysign", REALS)
def real_intrinsic(c, op, t):
    c.result(t, c.call(t, op, *pair(c, t)))


@family("fabs floor ceil trunc round rint roundeven", REALS)
def rounding(c, op, t):
    c.result(t, c.call(t, op, pair(c, t)[0]))


@family("abs ctlz cttz ctpop bitreverse", INTEGERS)
def bits(c, op, t):
    flag = ["i1 false"] if op in ("abs", "ctlz", "cttz") else []
    c.result(t, c.call(t, op, pair(c, t)[0], *flag))


@family("bswap", [t for t in INTEGERS + [Type("i48")] if t.bits % 16 == 0])
def swap(c, op, t):
    c.result(t, c.call(t, op, pair(c, t)[0]))


@family("fshl fshr rotate", [t for t in INTEGERS if t.bits <= 128])
def funnel(c, op, t):
    x, y = pair(c, t)
    name, y = ("fshl", x) if op == "rotate" else (op, y)
    c.result(t, c.call(t, name, x, y, f"{t} {c.operand(t, 2)}"))


@family("ushl.sat sshl.sat", INTEGERS[1:11])
def saturating_shift(c, op, t):
    c.result(t, c.call(t, op, pair(c, t)[0], f"{t} {count(c, t, 1)}"))


@family("scmp ucmp", INTEGERS)
def three_way(c, op, t):
    c.result(t.of("i8"), c.call(t.of("i8"), op, *pair(c, t)))


def both(c, first, second, name, *arguments):
    struct = f"{{{first}, {second}}}"
    value = c.call(struct, name, *arguments)
    for number, t in enumerate((first, second)):
        c.result(t, c.let(f"extractvalue {struct} {value}, {number}"), number * SLOT // 2)


@family("sadd uadd ssub usub smul umul", INTEGERS[1:])
def overflow(c, op, t):
    both(c, t, t.of("i1"), f"{op}.with.overflow", *pair(c, t))


@family("frexp modf", REALS[:2])
def decompose(c, op, t):
    both(c, t, I32 if op == "frexp" else t, op, pair(c, t)[0])


@family("1 3 96 144 264 504 516 612 60 1022", REALS)
def classify(c, classes, t):
    c.result(t.of("i1"), c.call(t.of("i1"), "is.fpclass", pair(c, t)[0], f"i32 {classes}"))


@family("i1 i5 i8 i32 i40 i64 i100", INTEGERS)
def resize(c, element, t):
    to, x = t.of(element), c.operand(t, 0)
    if to.bits < t.bits:
        c.result(to, c.let(f"trunc {t} {x} to {to}"))
    elif to.bits > t.bits and c.stored(to).bits * max(t.lanes, 1) <= 8 * SLOT:
        signed, unsigned = (c.let(f"{op} {t} {x} to {to}") for op in ("sext", "zext"))
        c.result(to, c.let(f"add {to} {signed}, {unsigned}"))


@family("sitofp:float uitofp:float sitofp:double uitofp:double", INTEGERS[:10] + INTEGERS[11:])
def to_real(c, name, t):
    op, element = name.split(":")
    c.result(t.of(element), c.let(f"{op} {t} {c.operand(t, 0)} to {t.of(element)}"))


@family("fptosi:float fptoui:float fptosi:double fptoui:double", INTEGERS[1:10] + INTEGERS[12:])
def from_real(c, name, t):
    op, element = name.split(":")
    real = t.of(element)
    if t.bits <= 64:
        c.result(t, c.call(t, f"{op}.sat", pair(c, real)[0]))
        return
    x = c.operand(real, 0) if op == "fptosi" else c.call(real, "fabs", pair(c, real)[0])
    size = c.call(real, "fabs", f"{real} {x}")
    fits = c.let(f"fcmp olt {real} {size}, {real.constant(f'{2 ** (t.bits - 1)}.0')}")
    c.result(t, c.select(t, fits, c.let(f"{op} {real} {x} to {t}"), "zeroinitializer"))


@family("add mul and or xor smin smax umin umax", [t for t in INTEGERS if t.lanes])
def reduce(c, op, t):
    c.result(Type(t.element), c.call(t.element, f"vector.reduce.{op}", pair(c, t)[0]))


@family("experimental.cttz.elts", [Type("i1", 8)])
def first_lane(c, op, t):
    c.result(I32, c.call(I32, op, pair(c, t)[0], "i1 false"))


@family("fadd fmul", REALS[2:])
def reduce_in_order(c, op, t):
    total = c.call(t.element, f"vector.reduce.{op}", f"{t.element} 1.5", pair(c, t)[0])
    c.result(Type(t.element), total)


@family("0 1 2", VECTORS)
def shuffle(c, step, t):
    lanes = [(1 + n * (1 + 2 * int(step))) % (2 * t.lanes) for n in range(2 << int(step))]
    mask = ", ".join(f"i32 {lane}" for lane in lanes)
    shuffled = c.let(f"shufflevector {', '.join(pair(c, t))}, <{len(lanes)} x i32> <{mask}>")
    c.result(Type(t.element, len(lanes)), shuffled)


@family("move", VECTORS)
def variable_lane(c, _, t):
    x, y = pair(c, t)
    lane = c.let(f"urem i32 {c.operand(I32, 2)}, {t.lanes}")
    element = c.let(f"extractelement {x}, i32 {lane}")
    first = c.let(f"insertelement {y}, {t.element} {element}, i32 1")
    c.result(t, c.let(f"insertelement {t} {first}, {t.element} {element}, i32 {lane}"))


@family("i8 i64 double", INTEGERS + REALS)
def select(c, element, t):
    tested = t.of(element)
    compare = "fcmp olt" if tested.real else "icmp slt"
    test = c.let(f"{compare} {tested} {c.operand(tested, 2)}, zeroinitializer")
    c.result(t, c.select(t, test, c.operand(t, 0), c.operand(t, 1)))


@family("bitcast memory", [t for t in VECTORS if t.bits * t.lanes % 8 == 0])
def reinterpret(c, how, t):
    whole = Type(f"i{t.bits * t.lanes}")
    if how == "bitcast":
        c.result(whole, c.let(f"bitcast {pair(c, t)[0]} to {whole}"))
        c.result(t, c.let(f"bitcast {pair(c, whole)[1]} to {t}"), SLOT // 2)
    else:
        c.result(t, c.let(f"load {t}, {GLOBAL} {c.at('%in', 3)}, align 1"))
        c.do(f"store {pair(c, t)[1]}, {GLOBAL} {c.at('%out', 129)}, align 1")


@family("0 -1", [Type("i32", 2), Type("i64", 4), Type("i8", 16), Type("i8", 32)])
def mask_test(c, against, t):
    mask = c.let(f"icmp sle {t} {c.operand(t, 0)}, {c.operand(t, 1)}")
    packed = c.let(f"bitcast {t.of('i1')} {mask} to i{t.lanes}")
    c.result(I1, c.let(f"icmp eq i{t.lanes} {packed}, {against}"))


@family("i24 i56 i72 i128 [3xi16] <{i8,i64,i16}> {i32,[2x{i16,i16}]}", [I32])
def unaligned(c, name, _):
    t = name.replace("x", " x ")
    value = c.let(f"load {t}, {GLOBAL} {c.at('%in', 5)}, align 1")
    c.do(f"store {t} {value}, {GLOBAL} {c.at('%out', 1)}, align 1")


@family("load store gather scatter pointers", [Type("i8", 16), Type("i64", 2)] + REALS[2:])
def masked(c, op, t):
    mask = f"{t.of('i1')} {c.operand(t.of('i1'), 2)}"
    place = f"{GLOBAL} align 8 " + ("%out" if op == "store" else "%in")
    if op not in ("load", "store"):
        index = t.of("i32")
        lanes = c.let(f"and {index} {c.operand(index, 0)}, {index.constant(7)}")
        base = "%out" if op == "scatter" else "%in"
        place = c.let(f"getelementptr {t.element}, {GLOBAL} {base}, {index} {lanes}")
        if op == "pointers":
            place = c.let(f"getelementptr i64, {t.of(GLOBAL)} {place}, {index} {lanes}")
        place = f"{t.of(GLOBAL)} align {t.bits // 8} {place}"
    if op in ("store", "scatter"):
        c.do(f"call void @llvm.masked.{op}({pair(c, t)[1]}, {place}, {mask})")
    else:
        name = "masked.load" if op == "load" else "masked.gather"
        c.result(t, c.call(t, name, place, mask, pair(c, t)[1]))


def atomic(c, op, t):
    c.result(t, c.operand(t, 0))
    c.result(t, c.let(f"atomicrmw {op} {GLOBAL} %out, {pair(c, t)[1]} monotonic"), 8)
    c.result(t, c.let(f"load atomic {t}, {GLOBAL} %out monotonic, align 8"))


family("xchg add sub and nand or xor min max umin umax uinc_wrap", [I32, Type("i64")])(atomic)
family("xchg fadd fsub fminimum fmaximum", REALS[:2])(atomic)


@family("cmpxchg", [I32, Type("i64")])
def exchange(c, op, t):
    c.result(t, c.operand(t, 2))
    seen = c.let(f"{op} {GLOBAL} %out, {', '.join(pair(c, t))} seq_cst monotonic")
    c.result(I1, c.let(f"extractvalue {{{t}, i1}} {seen}, 1"), 8)


@family("memcpy memmove memset", [Type("i8"), I32])
def block(c, op, t):
    size = t.bits // 8
    length, to = (c.let(f"and i64 {c.operand(Type('i64'), n)}, {64 - size}") for n in (0, 1))
    c.do(f"call void @llvm.memcpy({GLOBAL} align 8 %out, {GLOBAL} align 8 %in, i64 128, i1 false)")
    source = {
        "memcpy": f"{GLOBAL} align {size} {c.at('%in', 300)}",
        "memmove": f"{GLOBAL} align {size} {c.at('%out', 32)}",
        "memset": f"i8 {c.operand(Type('i8'), 2)}",
    }[op]
    target = f"{GLOBAL} align {size} {c.at('%out', to)}"
    c.do(f"call void @llvm.{op}({target}, {source}, i64 {length}, i1 false)")


@family("i8 i16 i64 float double", [I32])
def table(c, element, _):
    fields = "float -0.0, float 0x7FF8000000000000, double 0.1, i64 -9223372036854775808, i64 7"
    c.globals.append(f"@own = constant {{float, float, double, i64, i64}} {{{fields}}}")
    t = Type(element)
    index = c.let(f"and i32 {c.operand(I32, 0)}, {256 // t.bits - 1}")
    c.result(t, c.let(f"load {t}, ptr {c.let(f'getelementptr {t}, ptr @own, i32 {index}')}"))


@family("pun", [Type("i16"), I32, Type("i64")])
def private(c, _, t):
    array = c.let("alloca [4 x float], align 8")
    c.do(f"store <4 x float> splat (float 1.0), ptr {array}, align 8")
    index = c.let(f"and i32 {c.operand(I32, 0)}, {128 // t.bits - 1}")
    c.do(f"store {pair(c, t)[1]}, ptr {c.let(f'getelementptr {t}, ptr {array}, i32 {index}')}")
    c.result(Type("float"), c.let(f"load float, ptr {array}"))


@family("1 2", [I32, Type("double"), Type("i48"), Type("i64", 2)])
def private_unaligned(c, alignment, t):
    array = c.let("alloca [64 x i8], align 8")
    c.do(f"call void @llvm.memcpy(ptr {array}, {GLOBAL} %in, i64 64, i1 false)")
    to, origin = (c.let(f"getelementptr [{alignment} x i8], ptr {array}, i32 {index}")
                  for index in [c.let(f"and i32 {c.operand(I32, n)}, 7") for n in (0, 1)])
    c.do(f"store {pair(c, t)[1]}, ptr {to}, align {alignment}")
    loaded = c.let(f"load {t}, ptr {origin}, align {alignment}")
    c.do(f"store {t} {loaded}, {GLOBAL} %out")


def cases(chosen):
    for build, name, t in chosen:
        case = Case(f"{build.__name__} {name} {t}")
        build(case, name, t)
        yield case
