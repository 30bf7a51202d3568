// Messages name arrays as the source does, with or without -g.
// RUN: kfe-c++ -O0 -c -Rpass=kfe %s -o %t.o 2>&1 | FileCheck %s
// RUN: kfe-c++ -O2 -g -c -Rpass=kfe %s -o %t.o 2>&1 | FileCheck %s

#include <vector>

struct Small {
  int size;
  float *cells;
};
struct Large {
  long size, spare;
  float *cells, *value;
  Small inner;
  std::vector<float> list;
  void clear();
};
struct Plain {
  long size, spare;
  float *cells;
};

void members(Small small, Plain plain, Large &bound, Large *far) {
  // CHECK: extracted kernel 'members_
  // CHECK-DAG: 'small.cells' is written
  // CHECK-DAG: 'plain.cells' is read
  // CHECK-DAG: 'bound.value' is read
  // CHECK-DAG: 'far->cells' is read
  // CHECK-DAG: 'far->inner.cells' is read
#pragma kfe parallel
  for (int i = 0; i < small.size; i++)
    small.cells[i] =
        plain.cells[i] + bound.value[i] + far->cells[i] + far->inner.cells[i];
}

void ranges(std::vector<float> &prices, Large &bound) {
  // CHECK: 'prices' is read and written
#pragma kfe parallel
  for (float &price : prices)
    price *= 2;
  int fixed[64] = {};
  // CHECK: 'fixed' is written
#pragma kfe parallel
  for (int &each : fixed)
    each = 1;
  // CHECK: 'bound.list' is written
#pragma kfe parallel
  for (float &each : bound.list)
    each = fixed[3];
}

void Large::clear() {
  // CHECK: 'list' is written
#pragma kfe parallel
  for (float &each : list)
    each = 0;
}
