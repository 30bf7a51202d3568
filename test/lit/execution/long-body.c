// A body so long that its inspector and checker are not optimised.
// RUN: clang %{expect}
// RUN: kfe-cc -O2 %{flags} -mllvm -kfe-save-temps=%t.temps %s -o %t
// RUN: FileCheck %s < %t.temps/long-body.host.ll
// RUN: %{cpu} KFE_MEMORY=copy KFE_CHECK=1 %t %{same}
// CHECK-DAG: define {{.*}}.inspect({{.*}} #[[PLAIN:[0-9]+]]
// CHECK-DAG: attributes #[[PLAIN]] = {{.*}} optnone

#include <stdio.h>
#include <stdlib.h>

#define ONE(k) sum = sum * 3 + values[order[i + (k)]];
#define FOUR(k) ONE(k) ONE(k + 1) ONE(k + 2) ONE(k + 3)
#define SIXTEEN(k) FOUR(k) FOUR(k + 4) FOUR(k + 8) FOUR(k + 12)
#define MANY(k) SIXTEEN(k) SIXTEEN(k + 16) SIXTEEN(k + 32) SIXTEEN(k + 48)

int main(int argc, char **argv) {
  int n = 500 * argc, *order = malloc(2 * n * sizeof *order);
  unsigned *values = malloc(n * sizeof *values), total = 0;
  for (int i = 0; i < 2 * n; i++)
    values[order[i] = i * 7 % n] = i;
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    unsigned sum = 0;
    MANY(0) MANY(64) MANY(128) MANY(192) MANY(256) MANY(320) total += sum;
  }
  printf("%u\n", total);
}
