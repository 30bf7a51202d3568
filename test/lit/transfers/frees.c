// A file with no annotations watches its frees, yet runs without libkfe, and
// LLVM still removes the allocations that nothing needs.
//
// RUN: clang -O2 -fpass-plugin=%kfe-plugin -S -emit-llvm %s -o - | FileCheck %s
// RUN: clang -O2 -fpass-plugin=%kfe-plugin %s -o %t && %t

#include <stdlib.h>

// CHECK: @kfe_stay_count = extern_weak global i64

// CHECK-LABEL: @needless(
// CHECK-NOT: call
// CHECK: ret void
void needless(void) { free(malloc(10)); }

// CHECK-LABEL: @main(
// CHECK: call void @kfe.watched.free(
int main(void) {
  void *volatile block = malloc(10);
  free(block);
}

// CHECK-LABEL: define internal void @kfe.watched.free(
// CHECK: call void @kfe_release(
// CHECK: tail call void @free(
