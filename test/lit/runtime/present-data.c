// RUN: kfe-cc -O2 %{flags} %s %S/Inputs/frees.c -o %t
//
// A freed array leaves the present table, even in a file with no annotations.
// RUN: %{copy} %t free | FileCheck %s --check-prefix=FREE
// FREE: 0 1 2
//
// RUN: %{copy} %t count | FileCheck %s --check-prefix=COUNT
// COUNT: inner exit 1, outer exit 4
//
// RUN: not %t overlap 2>&1 | FileCheck %s --check-prefix=OVERLAP
// RUN: env KFE_CHECK=1 not %t stale 2>&1 | FileCheck %s --check-prefix=STALE
// RUN: %{copy} KFE_CHECK=1 not %t stale 2>&1 | FileCheck %s --check-prefix=STALE
// RUN: %{copy} KFE_CHECK=1 %t updated

#include "loops.h"
#include <string.h>

void release(void *block);

int main(int argc, char **argv) {
  (void)argc;
  unsigned *a = numbers(100);
  a[1] = 1;
  if (!strcmp(argv[1], "free")) {
    for (unsigned round = 0; round < 3; round++) {
      unsigned *b = calloc(100, sizeof *b);
      b[0] = round;
#pragma kfe enter in(b[0 : 50 + round])
      printf("%u ", total(50, b));
      blend(50, a, b);
      release(b);
    }
  } else if (!strcmp(argv[1], "count")) {
#pragma kfe enter in(a[0 : 100])
#pragma kfe enter in(a[0 : 10])
    blend(100, a, a);
#pragma kfe exit out(a[0 : 10])
    printf("inner exit %u, ", a[1]);
#pragma kfe exit out(a[0 : 100])
    printf("outer exit %u\n", a[1]);
  } else if (!strcmp(argv[1], "overlap")) {
#pragma kfe enter in(a[0 : 50])
    // OVERLAP: error: {{.*}}present-data.c:[[@LINE+1]]: the section of 'a' partly
#pragma kfe enter in(a[40 : 20])
  } else {
    // STALE: the host wrote to 'a' (at byte 28) {{.*}}present-data.c:[[@LINE+1]]
#pragma kfe data inout(a[0 : 100])
    {
      blend(100, a, a);
      a[7] = 1;
      if (!strcmp(argv[1], "updated")) {
#pragma kfe update device(a[7 : 1])
      }
      blend(100, a, a);
    }
  }
}
