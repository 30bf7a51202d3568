"""stress.py PREFIX FIRST COUNT: llvm-stress's functions must become valid OpenCL C."""

import re
import subprocess
import sys

TYPE = r"<\d+ x \w+>|\w+"
RESULT = re.compile(
    rf"  (%\w+) = (?:(?:f?(?:add|sub|mul)|[usf](?:div|rem)|shl|[la]shr|and|or|xor|insertelement"
    rf"|select (?:{TYPE}) [^,<]*,) ({TYPE}) .*|.* to ({TYPE}))$"
)


def keep_alive(line):
    """Most of the values would be removed as dead before they met any pass."""
    found = RESULT.match(line)
    if not found:
        return line
    return f"{line}\n  store volatile {found[2] or found[3]} {found[1]}, ptr %0"


def function_and_kernel(seed):
    text = subprocess.check_output(["llvm-stress", f"-seed={seed}", "-size=200"], text=True)
    body = text[text.index("define"):].splitlines()
    memory = "ptr %memory, " * 3
    return "\n".join(map(keep_alive, body)) + f"""
define spir_kernel void @stress{seed}(i32 %a, i64 %b, i8 %c) {{
  %memory = alloca [512 x i64]
  call void @autogen_SD{seed}({memory}i32 %a, i64 %b, i8 %c)
  ret void
}}
"""


prefix, first, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
with open(f"{prefix}.ll", "w") as module:
    module.writelines(map(function_and_kernel, range(first, first + count)))
subprocess.check_call(["kfe-translate", "--passes=all", f"{prefix}.ll", "-o", f"{prefix}.legal"])
subprocess.check_call(["kfe-translate", f"{prefix}.ll", "-o", f"{prefix}.cl"])
subprocess.check_call(["clang", "-xcl", "-cl-std=CL1.2", "-fsyntax-only", "-w", f"{prefix}.cl"])
