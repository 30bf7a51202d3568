// RUN: not kfe-c++ --offload-openacc -c %s -o %t.o 2>&1 | FileCheck %s

#include <string>

// CHECK: :[[#@LINE+1]]:{{.*}} warning: kfe: 'bind' is ignored
#pragma acc routine seq bind("faster")
int slow(int X) { return X; }

void unsupported(int *A) {
#pragma acc parallel reduction(+ : A[0 : 9])
  {
    // CHECK-NOT: :[[#@LINE+1]]:{{.*}} warning
    A[0] = A[0] + 1;
    // CHECK: :[[#@LINE+1]]:{{.*}} warning: kfe: this replaces the element's
    A[1] = 0;
  }
  std::string Text;
  // CHECK: :[[#@LINE+1]]:{{.*}} error: kfe: 'zero' and 'capture' need
#pragma acc data create(zero : A[0 : 9])
  // CHECK: :[[#@LINE+1]]:{{.*}} error: kfe: this cannot be made private
#pragma acc parallel loop private(Text)
  for (int I = 0; I < 9; ++I)
    A[I] = I;
}
