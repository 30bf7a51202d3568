// Refusals obey Clang's options for diagnostics.
// RUN: not kfe-cc -Werror -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: kfe-cc -Werror -Wno-pass-failed -c %s -o %t.o -foptimization-record-file=%t.yaml
// RUN: FileCheck %s --check-prefix=RECORD < %t.yaml

int hidden(int);

void fill(int n, int *y) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    y[i] = hidden(i);
  // CHECK: options.c:[[#@LINE-2]]:3: error: kfe: {{.*}} 'hidden'
  // RECORD: --- !Failure
  // RECORD-NEXT: Pass: kfe
  // RECORD-NEXT: Name: opaque-call
  // RECORD: Line: [[#@LINE-6]],
}
