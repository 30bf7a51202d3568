// Constructs run where the thread's device type says, on the same data.

// RUN: kfe-cc -O2 -Werror --offload-openacc %s -o %t
// RUN: env KFE_OFFLOAD=require KFE_MEMORY=copy KFE_PROFILE=%t.json %t
// RUN: %{profile} 'loops[0]["device_runs"] == loops[0]["host_runs"] == 2'

#include <assert.h>
#include <openacc.h>

enum { N = 3000 };
static int a[N];

static void advance(void) {
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    a[i] = 2 * a[i] + i;
}

int main(void) {
#pragma acc data copy(a)
  {
    advance();
    acc_set_device_type(acc_device_host);
    advance();
    acc_set_device_num(0, acc_device_not_host);
    advance();
#pragma acc set device_type(host)
    advance();
  }
  for (int i = 0; i < N; i++)
    assert(a[i] == 15 * i);
}
