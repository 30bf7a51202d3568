// RUN: kfe-cc -O2 -Rpass=kfe -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: kfe-cc -O0 -Rpass=kfe -c %s -o %t.o 2>&1 | FileCheck %s

void log_step(int step);

float solve(int n, float *field) {
  float probe = 0;
  for (int step = 0; step < 100; step++) {
#pragma kfe parallel
    for (int i = 0; i < n; i++)
      field[i] *= 0.5f;
    // CHECK-DAG: remarks.c:[[@LINE+1]]:{{.*}} only what the host uses here of 'field' comes back
    probe += field[n / 2];
    // CHECK-DAG: remarks.c:[[@LINE+1]]:{{.*}} results come back {{.*}} the call to 'log_step' may
    log_step(step);
  }
  return probe;
}
