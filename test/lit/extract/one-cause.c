// Loops that have one cause share a warning.
// RUN: kfe-cc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning:

int weight(int), height(int);

// CHECK: warning: kfe: this loop stays on the host, like those at lines [[#@LINE+7]], [[#@LINE+13]]: it calls 'weight'
// CHECK: warning: kfe: this loop stays on the host: it calls 'height'
void f(int n, int *y) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    y[i] = weight(i);
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    y[i] += weight(-i);
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    y[i] += height(i);
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    y[i] *= weight(1);
}
