#!/bin/bash
# differential.sh PREFIX PASSES ARGUMENTS...: generates cases from ARGUMENTS, runs
# them as they are on the host, and through PASSES and the backend on the device.
set -euo pipefail
here=$(dirname "$0") prefix=$1 passes=$2
shift 2
python3 -B "$here/generate.py" "$@" >"$prefix.ll"
opt -passes="$passes" "$prefix.ll" | kfe-translate -o "$prefix.cl"
clang -x cl -cl-std=CL1.2 -fsyntax-only -Wno-psabi "$prefix.cl"
sed 's/spir_kernel//; s/ addrspace(1)//g' "$prefix.ll" >"$prefix.host.ll"
clang -w "$prefix.host.ll" "$here/compare.c" -o "$prefix.exe" -lOpenCL -lm
"$prefix.exe" "$prefix.cl"
