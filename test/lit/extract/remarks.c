// RUN: kfe-cc -O0 -c -Rpass=kfe %s -o %t.o 2>&1 | FileCheck %s
// RUN: kfe-cc -O2 -g -c -Rpass=kfe %s -o %t.o 2>&1 | FileCheck %s

struct Matrix {
  int rows, *start2, *column;
  float *value;
};
float table[100];

void extents(int n, int m, const unsigned char *bytes, const int *index,
             const float *byType, const float *byRemainder,
             const float *guarded, const float *stated, float *out) {
  // CHECK: remarks.c:[[#@LINE+9]]:3: remark: extracted kernel 'named' with 1
  // CHECK-DAG: 'bytes' is read (in); its extent is exact
  // CHECK-DAG: 'byType' is read (in); its extent is bounded
  // CHECK-DAG: 'byRemainder' is read (in); its extent is bounded
  // CHECK-DAG: 'guarded' is read (in); its extent is bounded
  // CHECK-DAG: 'table' is read (in); its extent is the whole variable
  // CHECK-DAG: 'stated' is read (in); its extent is the clause's
  // CHECK-DAG: 'out' is written (out); its extent is exact
#pragma kfe parallel in(stated[0 : m])name(named)
  for (int i = 0; i < n; i++)
    out[i] = byType[bytes[i]] + byRemainder[index[i] % m] +
             (i ? guarded[i - 1] : 0) + table[index[i]] + stated[index[i]];
}

void product(const struct Matrix *a, const float *x, float *y) {
  // CHECK: extracted kernel 'product_{{[0-9]+}}'
  // CHECK-DAG: 'a->start2' is read (in); its extent is exact
  // CHECK-DAG: 'x' is read (in); its extent is found by running its indices
#pragma kfe parallel
  for (int r = 0; r < a->rows; r++) {
    float sum = 0;
    for (int k = a->start2[r]; k < a->start2[r + 1]; k++)
      sum += a->value[k] * x[a->column[k]];
    y[r] = sum;
  }
}

float scalars(int n, const float *x) {
  float total = 0, least = 1, last = 0;
  int where = -1, negative = 0;
  // CHECK: extracted kernel 'scalars_{{[0-9]+}}' with 2 parallel levels
  // CHECK-DAG: 'total' is a sum
  // CHECK-DAG: 'least' is a minimum or maximum, with 'where'
  // CHECK-DAG: 'negative' is a logical reduction
  // CHECK-DAG: 'last' is private and keeps its last value
#pragma kfe parallel collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      last = x[i * n + j];
      total += last;
      negative = negative || last < 0;
      if (last < least) {
        least = last;
        where = i;
      }
    }
  return total + least + last + where + negative;
}

void adjacent(int n, float *a, float *b) {
  // CHECK: remarks.c:[[#@LINE+2]]:3: remark: these 2 loops run as one kernel
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    a[i] += 1;
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    b[i] *= a[i];
  // CHECK-NOT: run as one kernel
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    a[i] = b[i + 1];
}
