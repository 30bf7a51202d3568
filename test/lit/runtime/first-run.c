// Kernels are built in the background, or beforehand.
//
// RUN: %{expect}
// RUN: kfe-cc -O2 %s -o %t
// DEFINE: %{own} = env KFE_CACHE_DIR=%t.cache KFE_PROFILE=%t.json
//
// The launch does not wait for its build, which outlives the program. Nothing is
// built for the loop that could not repay it.
// RUN: rm -rf %t.cache && %{own} %t %{same}
// RUN: %{profile} '"still being built" in loops[1]["host_reason"]'
// RUN: timeout 100 sh -c 'while ls %t.cache | grep -q kfe-build-; do sleep 0.1; done'
// RUN: %{own} KFE_OFFLOAD=prefer %t %{same}
// RUN: %{profile} 'programs_built == 1'
//
// RUN: rm -rf %t.cache && %{own} kfe-prebuild %t | FileCheck %s --check-prefix=BUILT
// BUILT: 3 kernels for {{.*}} are in {{.*}}.cache
// RUN: %{own} KFE_OFFLOAD=prefer %t %{same}
// RUN: %{profile} 'programs_built == 0'
//
// RUN: not kfe-prebuild %s 2>&1 | FileCheck %s --check-prefix=NOT-ELF
// RUN: head -c 200 %t > %t.cut && not kfe-prebuild %t.cut 2>&1 | FileCheck %s --check-prefix=NOT-ELF
// NOT-ELF: is no 64-bit ELF file
// RUN: %{own} kfe-prebuild %t.sequential 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: has no kernels
//
// A long wait shows on a terminal, and nowhere else.
// RUN: rm -rf %t.lib && mkdir -p %t.lib/kfe-2 && cp %kfe-lib/libkfe.so.2 %t.lib
// RUN: printf '#!/bin/sh\nsleep 3\nexec %kfe-lib/kfe-2/kfe-build "$@"\n' > %t.lib/kfe-2/kfe-build
// RUN: chmod +x %t.lib/kfe-2/kfe-build
// DEFINE: %{slow} = %{own} KFE_OFFLOAD=prefer LD_LIBRARY_PATH=%t.lib
// RUN: rm -rf %t.cache && %{slow} %{python} -c 'import pty; pty.spawn(r"%t")' < /dev/null | FileCheck %s
// CHECK: kfe: building the kernel of {{.*}}first-run.c:{{[0-9]+}}: 2 s
// RUN: rm -rf %t.cache && %{slow} %t %{same}

#include <stdio.h>

enum { N = 1 << 14 };
static float x[N], y[N];

int main(int argc, char **argv) {
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    x[i] = i % 9;
  printf("%g\n", x[7]);
#pragma kfe parallel
  for (int i = 0; i < N; i++) {
    float sum = 0;
    for (int k = 0; k < argc * N; k++)
      sum += x[k] * i;
    y[i] = sum;
  }
  printf("%g\n", y[3]);
}
