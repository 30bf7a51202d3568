// What keeps checking cheap. Even for bytes its memory is under ten times the
// data's, and an inner loop over a row is one call to libkfe.
// RUN: kfe-cc -O2 -S -emit-llvm %s -o - | FileCheck %s
// CHECK-COUNT-2: call void @kfe_check_run(
// RUN: kfe-cc -O2 %s -o %t && env KFE_OFFLOAD=require %t
// RUN: env KFE_CHECK=1 KFE_OFFLOAD=require %t checks

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { Side = 4096, Bytes = Side * Side };

static long peakBytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024;
}

__attribute__((noinline)) static void bump(int rows, const int *to,
                                           char *cells) {
#pragma kfe parallel
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < Side; j++)
      cells[to[i] * Side + j]++;
}

int main(int argc, char **argv) {
  static int to[Side];
  char *cells = memset(malloc(Bytes), 1, Bytes);
  for (int i = 0; i < Side; i++)
    to[i] = i ^ 1;
  bump(Side / 64, to, cells);
  long before = peakBytes();
  bump(Side, to, cells);
  long added = (peakBytes() - before) / Bytes;
  // A run that does not check has no shadow at all.
  return cells[Bytes - 1] != 2 || added >= (argc > 1 ? 9 : 2);
}
