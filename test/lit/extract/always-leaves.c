// A `for` whose body always leaves it is no loop to LLVM, but is refused like one.
// RUN: kfe-cc -O0 %s -o %t 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: kfe-cc -O2 %s -o %t 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: env KFE_MEMORY=copy %t | FileCheck %s --check-prefix=RESULT
// RUN: not env KFE_OFFLOAD=require %t 2>&1 | FileCheck %s --check-prefix=REQUIRE

#include <stdio.h>

enum { N = 1 << 18 };
static int cells[N];

int main(void) {
  int first = 0;
#pragma kfe data inout(cells)
  {
    // Inside another parallel loop, it keeps nothing from the device.
#pragma kfe parallel
    for (int i = 0; i < N; i++) {
#pragma kfe parallel
      for (int j = 7; j < N; j++) {
        cells[i] = j;
        break;
      }
    }
#pragma kfe parallel
    for (int i = 0; i < N; i++) {
      // CHECK: leaves.c:[[#@LINE-1]]:5: warning: kfe: {{.*}} [kfe-early-exit]
      // REQUIRE: leaves.c:[[#@LINE-2]]: KFE_OFFLOAD is 'require', {{.*}} [kfe-early-exit]
      first = cells[i];
      break;
    }
  }
  printf("first %d\n", first);
  // RESULT: first 7
}
