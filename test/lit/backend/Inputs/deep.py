"""deep.py ifs|loops|sum N: prints a kernel that nests N deep."""

import sys

kind, depth = sys.argv[1], int(sys.argv[2])
print("define spir_kernel void @deep(ptr addrspace(1) %p, i32 %v0) {\nbr label %in0")
for n in range(depth):
    print(f"in{n}:")
    if kind == "sum":
        print(f"%v{n + 1} = mul i32 %v{n}, %v0\nbr label %in{n + 1}")
        continue
    print(f"%v{n + 1} = load volatile i32, ptr addrspace(1) %p")
    print(f"%c{n} = icmp eq i32 %v{n + 1}, {n}")
    print(f"br i1 %c{n}, label %in{n + 1}, label %out{n}\nout{n}:")
    print(f"store volatile i32 {n}, ptr addrspace(1) %p")
    after = f"out{n - 1}" if n else "end"
    print(f"br i1 %c{n}, label %in{n}, label %{after}" if kind == "loops" else f"br label %{after}")
print(f"in{depth}:\nstore i32 %v{depth}, ptr addrspace(1) %p")
print("br label %end" if kind == "sum" else f"br label %out{depth - 1}")
print("end:\nret void\n}")
