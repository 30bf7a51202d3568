// An index that an inner loop picks from its counter needs no inspector.
// RUN: kfe-cc -O2 -Rpass=kfe %s -o %t 2>&1 | FileCheck %s
// RUN: env KFE_OFFLOAD=require KFE_MEMORY=copy %t

#include <assert.h>

// CHECK: 'votes' {{.*}} bounded by its indices' ranges
static void vote(int n, int k, const int *keys, int *votes) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    int chosen = -1;
    for (int c = 0; c < k; c++)
      if (keys[i] == c)
        chosen = c;
      else if (keys[i] == 100 + c)
        chosen = k + c;
#pragma kfe atomic
    votes[chosen]++;
  }
}

int main(void) {
  int keys[] = {0, 2, 2, 50, 100, 102}, votes[7] = {0};
  int expected[] = {1, 1, 0, 2, 1, 0, 1};
  vote(6, 3, keys, votes + 1);
  for (int i = 0; i < 7; i++)
    assert(votes[i] == expected[i]);
}
